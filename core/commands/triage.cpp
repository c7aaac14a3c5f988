// A log is read where it is. Only what was found in it comes here, as the body.
#include <nlohmann/json.hpp>

#include "commands/command.hpp"
#include "engine/triaging.hpp"
#include "model/bad_request.hpp"
#include "model/secrets.hpp"
#include "report/triage_output.hpp"

namespace flakecast {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LogLine, number, number_in_step, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LoggedTest, name, variant, message, failed_tries, passed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(JobLog, job, step, outcome, started_at, finished_at, lines, tests,
                                                message, report_hint)

}  // namespace flakecast

namespace flakecast::commands {
namespace {

constexpr size_t kMostLogs = 500;
constexpr uint32_t kMostFailedTries = 1'000;

std::vector<JobLog> logs_in(const std::string& body) try {
  auto logs = nlohmann::json::parse(body).get<std::vector<JobLog>>();
  if (logs.empty() || logs.size() > kMostLogs)
    throw model::BadRequest("the body must hold from 1 to {} logs", kMostLogs);
  for (JobLog& log : logs) {
    for (LoggedTest& test : log.tests) test.failed_tries = std::clamp(test.failed_tries, 1U, kMostFailedTries);
  }
  return logs;
} catch (const nlohmann::json::exception&) {
  throw model::BadRequest("the body is not what `flakecast triage --server` sends");
}

void run_triage(Call& call) {
  const engine::TriageResult result = engine::triage_logs(call.task(), logs_in(call.body()));
  const analysis::Analysis* stored = result.stored ? &*result.stored : nullptr;
  if (call.wants_json()) {
    call.out() << report::triage_json(result.jobs, stored) << '\n';
  } else {
    report::write_triage(*call.page(), result.jobs, stored);
  }
}

}  // namespace

std::string logs_json(const std::vector<JobLog>& logs) {
  return nlohmann::json(logs).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Command triage_command() {
  return {.name = "triage",
          .summary = "Show the lines of a job's log that name its failure",
          .right = config::Right::read,
          .parameters = {},
          .run = run_triage,
          .takes_body = true};
}

}  // namespace flakecast::commands
