#include "serve/api.hpp"

#include <algorithm>
#include <charconv>
#include <flakecast/record_marks.hpp>
#include <flakecast/text.hpp>

#include "engine/advising.hpp"
#include "engine/ingesting.hpp"
#include "engine/pushes.hpp"
#include "model/secrets.hpp"
#include "report/advice_json.hpp"
#include "serve/attempts.hpp"
#include "serve/command_wire.hpp"

namespace flakecast::serve {
namespace {

/// 0 if it is empty, as a variable that is not set leaves it.
template <class Number>
Number whole_parameter(const std::string& key, std::string_view value) {
  Number number = 0;
  const auto [end, failure] = std::from_chars(value.begin(), value.end(), number);
  if (!value.empty() && (failure != std::errc() || end != value.end() || number < 1))
    throw model::BadRequest(R"(the parameter "{}" must be a whole number from 1 up)", key);
  return number;
}

Time time_parameter(const std::string& key, std::string_view value) try {
  return parse_time(value);
} catch (const Error& error) {
  throw model::BadRequest(R"(the parameter "{}": {})", key, printable(error.what()));
}

TableBuilder identity_from(const dashboard::Query& query, Time now) {
  TableBuilder identity;
  Record job{};
  std::vector<Label> labels;
  std::vector<Label> context{to_label(mark::outcome_from_reports, identity)};
  for (const auto& [key, value] : query) {
    constexpr std::string_view kLabel = "labels.";
    constexpr std::string_view kContext = "context.";
    const auto* text = std::ranges::find(kTextFields, key, &Field<Name>::key);
    const auto* number = std::ranges::find(kNumberFields, key, &Field<int64_t>::key);
    const auto* time = std::ranges::find(kTimeFields, key, &Field<Time>::key);
    if (text != kTextFields.end()) {
      job.*text->member = identity.name(value);
    } else if (number != kNumberFields.end()) {
      job.*number->member = whole_parameter<int64_t>(key, value);
    } else if (time != kTimeFields.end()) {
      job.*time->member = time_parameter(key, value);
    } else if (key == "attempt") {
      job.attempt = whole_parameter<uint32_t>(key, value);
    } else if (key.starts_with(kLabel)) {
      labels.push_back({identity.name(key.substr(kLabel.size())), identity.name(value)});
    } else if (key.starts_with(kContext)) {
      context.push_back({identity.name(key.substr(kContext.size())), identity.name(value)});
    } else {
      throw model::BadRequest(
          R"(there is no parameter "{}"; name the job with repo, run_id, attempt, job and the like)", printable(key));
    }
  }
  job.labels = identity.labels(std::move(labels));
  job.context = identity.labels(std::move(context));
  if (!job.finished_at) job.finished_at = now;
  if (job.run_id) {
    job.attempt = std::max(job.attempt, 1U);
    if (!job.job) job.job = identity.name("tests");
  }
  identity.add(job);
  return identity;
}

Reply reply_with(engine::Ingested counts) {
  return {200, fmt::format(R"({{"read":{},"written":{}}})", counts.read, counts.written)};
}

void check_repos(const Caller& caller, const Table& records) {
  for (const Record& record : records.records()) {
    if (caller.repos.empty() || caller.repos.contains(records.text(record.repo))) continue;
    throw Refusal(403, fmt::format(R"(the token "{}" is only for {}, and {})", caller.name,
                                   listed(std::vector(caller.repos.begin(), caller.repos.end())),
                                   record.repo ? "a record is of another repository" : "a record names no repository"));
  }
}

std::vector<std::string> sentences_of(const std::vector<model::Problem>& problems) {
  std::vector<std::string> sentences;
  sentences.reserve(problems.size());
  for (const model::Problem& problem : problems) sentences.push_back(to_string(problem));
  return sentences;
}

}  // namespace

void Api::check_has_store() const {
  if (engine_.settings().config.store.empty())
    throw Refusal(403, "this server shows files, and has no store to take anything in");
}

Reply Api::session(const Caller& caller) {
  report::Json object{{"can", report::Json::array()}, {"has_store", !engine_.settings().config.store.empty()}};
  if (!caller.name.empty()) object["name"] = caller.name;
  for (const config::Right right : caller.rights)
    object["can"].push_back(config::kRightNames.at(static_cast<size_t>(right)));
  if (!caller.repos.empty()) object["repos"] = caller.repos;
  if (caller.rights.contains(config::Right::read)) object["version"] = snapshots_.of(caller.repos).current().version;
  return {200, report::json_text(object)};
}

Reply Api::document(const Caller& caller, std::string_view view, const dashboard::Query& query) {
  std::optional<std::string> json = snapshots_.of(caller.repos).current().snapshot->document(view, query);
  return json ? Reply{200, std::move(*json)} : Reply{404, "The history has no such thing."};
}

Reply Api::run_command(const Caller& caller, std::string name, dashboard::Query query, std::string body, bool in_full) {
  engine::Scope scope = task_for(engine_, caller.repos).scope();
  const bool names_a_time = query.contains("now") || query.contains("since");
  commands::Request request = request_of_query(std::move(name), std::move(query), scope);
  request.body = std::move(body);
  const commands::Command& command = commands::checked_command(request);
  if (command.right == config::Right::act && names_a_time)
    throw model::BadRequest("{} goes by the server's clock, so it takes no --now and no --since", command.name);
  engine::Task task(engine_, engine_.rules(), scope);
  if (command.needs == commands::Needs::nothing && !task.has_store())
    throw model::BadRequest("this server shows files, and keeps no incidents");
  // A store that is down is the server's fault. What goes wrong after this is the caller's to hear.
  if (task.has_store()) task.store(command.right == config::Right::act ? store::Access::write : store::Access::read);
  std::ostringstream out;
  commands::Call call(task, request, caller.name, out);
  try {
    const bool may_be_lent = command.needs == commands::Needs::analysis && !names_a_time && task.has_store();
    const auto snapshot = may_be_lent ? snapshots_.of(caller.repos).up_to_date() : nullptr;
    std::unique_lock lock(analysis_mutex_, std::defer_lock);
    if (snapshot) {
      task.fix_clock();
      task.diagnostics() = snapshot->diagnostics_of_analysis();
      call.lend({snapshot, &snapshot->analysis()});
    } else if (command.needs != commands::Needs::nothing) {
      lock.lock();
    }
    command.run(call);
  } catch (const Error& error) {
    throw model::BadRequest("{}", model::redact(error.what()));
  }
  if (!in_full) return {200, std::move(out).str(), request.format == commands::Format::json};
  return {200,
          to_json(CommandAnswer{std::move(out).str(), std::move(call.remarks), sentences_of(task.diagnostics().notes),
                                sentences_of(task.diagnostics().problems)})};
}

Reply Api::take_records(const Caller& caller, std::string_view body, const dashboard::Query& identity) {
  check_has_store();
  engine::Task task(engine_);
  const TableBuilder job = identity_from(identity, task.now());
  const TableBuilder records = engine::read_pushed(task, body, job.table());
  check_repos(caller, records.table());
  return reply_with(engine::store_pushed(task, records.table(), job.table()));
}

Reply Api::take_delivery(std::string_view event, std::string_view body) {
  if (event != "workflow_job" && event != "workflow_run") return reply_with({});
  check_has_store();
  engine::Task task(engine_);
  const TableBuilder read = engine::read_delivery(task, body);
  const Table records = read.table();
  const engine::Ingested counts = engine::ingest(task, records);
  if (counts.written && std::ranges::any_of(records.records(), &Record::finished_at)) news_.has_results = true;
  if (counts.written && std::ranges::count(records.records(), outcome::fail, &Record::outcome))
    news_.has_failures = true;
  return reply_with(counts);
}

Reply Api::judge_job(const Caller& caller, std::string_view body, dashboard::Query query) {
  advice::Retries retries = advice::Retries::none;
  if (const auto retry = query.find("retry"); retry != query.end()) {
    if (retry->second != "true") throw model::BadRequest(R"(the parameter "retry" must be true, or left out)");
    retries = advice::Retries::follow;
    query.erase(retry);
  }
  check_has_store();
  const auto turn = gates_.take();
  engine::Task task = task_for(engine_, caller.repos);
  const TableBuilder sent = engine::read_pushed(task, body, identity_from(query, task.now()).table());
  if (sent.size() != 1) throw model::BadRequest("the body holds {} jobs, and not one", sent.size());
  check_repos(caller, sent.table());
  // By the sender's clock the job might lie before history that speaks against it.
  const TableBuilder job =
      engine::amended(sent.table(), [now = task.now()](Record& record) { record.finished_at = now; });
  advice::GateResult result = engine::gate_job(task, job.table(), retries);
  for (const model::Problem& note : task.diagnostics().notes) result.remarks.push_back(to_string(note));
  return {200, report::gate_json(result)};
}

}  // namespace flakecast::serve
