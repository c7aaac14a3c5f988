#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <flakecast/error.hpp>
#include <flakecast/queries.hpp>
#include <fstream>
#include <iostream>

#include "cli/invocation.hpp"
#include "cli/run_identity.hpp"
#include "engine/advising.hpp"
#include "engine/pushes.hpp"
#include "engine/retrying.hpp"
#include "engine/running.hpp"
#include "report/advice_json.hpp"
#include "report/advice_pages.hpp"
#include "serve/remote_server.hpp"

namespace flakecast::cli {
namespace {

struct GateArguments {
  RunIdentity given;
  int exit_status = 0;
  int failing_status = 1;
  std::optional<std::string> retry;
  RunnerArguments runner;
  bool record = false;
  bool allow_offline = false;
};

/// Where the history is: on a server, or else in the task's store.
class GateHistory {
 public:
  GateHistory(Invocation& call, const GateArguments& own) : task_(call.task()), own_(own) {
    if (call.server().empty()) {
      task_.store(own.record ? store::Access::write : store::Access::read);
    } else {
      server_.emplace(call.server());
    }
  }

  Time now() const { return server_ ? std::time(nullptr) : task_.now(); }

  advice::GateResult judge(const Table& job) {
    const advice::Retries retries = own_.retry ? advice::Retries::follow : advice::Retries::none;
    if (!server_) return engine::gate_job(task_, job, retries);
    try {
      return server_->gate(job, retries);
    } catch (const serve::ServerUnreachable& error) {
      is_unreachable_ = true;
      if (own_.allow_offline) return advice::decide_without_history(job, error.what());
      return {.objections = {error.what()}};
    } catch (const Error& error) {
      return {.objections = {error.what()}};
    }
  }

  /// A failure is only remarked on, since it says nothing of the job.
  void record(const Table& job, const Table& identity, advice::GateResult& result) try {
    if (is_unreachable_) throw Error("the server cannot be reached");
    server_ ? server_->push(job, identity) : engine::store_pushed(task_, job, identity);
  } catch (const Error& error) {
    result.remarks.push_back(fmt::format("the job was not recorded: {}", error.what()));
  }

 private:
  engine::Task& task_;
  const GateArguments& own_;
  std::optional<serve::RemoteServer> server_;
  bool is_unreachable_ = false;
};

std::string objection_to_status(const GateArguments& own, const Table& job) {
  if (!own.exit_status) return {};
  if (own.exit_status != own.failing_status) {
    return fmt::format("the tests were cut short: their exit status is {}, and --failing-status is {}", own.exit_status,
                       own.failing_status);
  }
  if (!failed_tests(job, job.record(0)).empty()) return {};
  return fmt::format("the tests ended with exit status {}, but no test failed", own.exit_status);
}

advice::GateResult judge_reports(Invocation& call, const GateArguments& own) {
  engine::Task& task = call.task();
  std::unique_ptr<runners::Runner> runner;
  if (own.retry) runner = runners::runner_for(runners::split_words(*own.retry), own.runner.kind);
  TableBuilder identity;
  Record record = identify_run(own.given, identity);
  if (!record.run_id && own.record) throw Error("--record needs the run's id: give --run-id");
  if (!record.run_id) record.run_id = identity.name("(this job)");
  GateHistory history(call, own);
  record.finished_at = history.now();
  identity.add(record);

  TableBuilder job;
  try {
    job = engine::read_job(task, identity.table().raw());
  } catch (const Error& error) {
    return {.objections = {error.what()}};
  }
  advice::GateResult result = history.judge(job.table());
  const std::string bad_status = objection_to_status(own, job.table());
  if (!bad_status.empty()) result.objections.push_back(bad_status);
  if (runner) {
    runners::Suite suite(std::move(runner), engine::report_reader(task));
    job = engine::retry_flakes(suite, own.runner.timeout, job.table(), result);
  }
  if (own.record) {
    const TableBuilder seen = engine::amended(job.table(), [&](Record& amended) {
      if (!bad_status.empty()) amended.outcome = outcome::fail;
    });
    history.record(seen.table(), identity.table(), result);
  }
  return result;
}

void write_for_github_actions(Invocation& call, const advice::GateResult& result) {
  report::write_gate_annotations(call.format() == Format::text ? call.out() : std::cerr, result);
  const char* summary = std::getenv("GITHUB_STEP_SUMMARY");
  if (!summary || !*summary) return;
  std::ofstream file(summary, std::ios::app);
  report::write_gate(*report::markdown_page(file << '\n'), result);
  if (!file.flush()) spdlog::warn("the step summary cannot be written");
}

ExitStatus run_gate(Invocation& call, const GateArguments& own) {
  advice::GateResult result = judge_reports(call, own);
  for (const model::Problem& note : call.task().diagnostics().notes) result.remarks.push_back(to_string(note));
  call.diagnostics_are_in_output();
  if (call.format() == Format::json) {
    call.out() << report::gate_json(result) << '\n';
  } else {
    report::write_gate(*call.page(), result);
  }
  if (is_on_github_actions()) write_for_github_actions(call, result);
  return result.passes() ? ExitStatus::done : ExitStatus::refused;
}

}  // namespace

void add_gate_command(CLI::App& program, CommandLine& line) {
  const auto own = std::make_shared<GateArguments>();
  CLI::App& command = line.add(program, "gate", "In a CI job: succeed only if every failure in its reports is excused",
                               [own](Invocation& call) { return run_gate(call, *own); });
  command.add_option("REPORT", line.arguments.inputs, "A test report, or a folder or a zip of them")->type_name("");
  command.add_option("--exit-status", own->exit_status, "The test runner's, to catch a failure that no report shows")
      ->type_name("N")
      ->check(CLI::Range(0, 255).description(""));
  command
      .add_option("--failing-status", own->failing_status, "What the runner exits with when tests fail; 1 by default")
      ->type_name("N");
  command
      .add_option_function<std::string>(
          "--retry", [own](const std::string& text) { own->retry = text; },
          "Run flakes again with this test command, and excuse one only once it has passed")
      ->type_name("COMMAND");
  CommandLine::add_runner_options(command, own->runner);
  for (const char* option : {"--for", "--timeout"}) command.get_option(option)->needs("--retry");
  command.add_flag("--record", own->record, "Add the job, with its retries, to the history");
  // A log cannot show that tests were all that failed.
  command.preparse_callback([&line](size_t) { line.arguments.reads_logs = false; });
  line.add_now_option(command);
  line.add_marks_option(command);
  line.add_server_option_for_jobs(command);
  for (const char* local : {"--now", "--marks", "--rules"}) command.get_option("--server")->excludes(local);
  command.add_flag("--allow-offline", own->allow_offline, "Let a green report pass if the server cannot be reached")
      ->needs("--server");
  add_identity_options(command, own->given);
}

}  // namespace flakecast::cli
