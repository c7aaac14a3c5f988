#include "run_records.hpp"

#include <fmt/format.h>

#include <flakecast/masking.hpp>
#include <flakecast/record_marks.hpp>
#include <flakecast/text.hpp>
#include <job_details.hpp>

namespace flakecast::github {
namespace {

Record fields_of_run(const RunFacts& facts, TableBuilder& batch) {
  const Json& run = facts.entry;
  const std::string event = text_at(run, "event");
  Record record{};
  record.repo = batch.name(facts.repo);
  record.workflow = batch.name(facts.workflow);
  record.run_id = batch.name(text_at(run, "id"));
  record.attempt = std::max<int64_t>(1, number_at(run, "run_attempt"));
  record.run_number = number_at(run, "run_number");
  record.event = batch.name(event);
  record.branch = batch.name(text_at(run, "head_branch"));
  record.actor = batch.name(text_at(at(run, "actor"), "login"));
  record.publishes = event == "release";
  record.run_created_at = time_at(run, "created_at");
  if (!names_other_commit(event)) record.commit = batch.name(text_at(run, "head_sha"));
  record.pr = number_at(facts.pull_request, "number");
  record.base_branch = batch.name(text_at(at(facts.pull_request, "base"), "ref"));
  return record;
}

Record whole_run(const RunFacts& run, TableBuilder& batch) {
  Record record = fields_of_run(run, batch);
  record.outcome = outcome_of(run.entry);
  if (text_at(run.entry, "status") == "completed") {
    record.run_outcome = record.outcome;
    record.finished_at = time_at(run.entry, "updated_at");
  }
  record.url = batch.name(text_at(run.entry, "html_url"));
  return record;
}

void add_job(Record record, const Json& job, TableBuilder& batch) {
  const std::string pool = pool_of(at(job, "labels"));
  const std::string url = text_at(job, "html_url");
  record.job = batch.name(text_at(job, "name"));
  record.job_id = batch.name(text_at(job, "id"));
  record.outcome = outcome_of(job);
  record.pool = batch.name(pool);
  record.context = batch.labels({{batch.name("platform"), batch.name(platform_of(pool))}});
  record.runner = batch.name(text_at(job, "runner_name"));
  record.queued_at = time_at(job, "created_at");
  // GitHub gives a job a start time before it has a runner.
  if (record.runner || record.outcome == outcome::pass || at(job, "ran_steps") == true)
    record.started_at = time_at(job, "started_at");
  record.finished_at = time_at(job, "completed_at");
  record.step = batch.name(text_at(job, "step"));
  std::vector<JobStep> steps;
  for (const Json& step : at(job, "step_times"))
    steps.push_back({batch.name(step.at(0).get<std::string>()), step.at(1), step.at(2)});
  record.steps = batch.steps(steps);
  record.url = batch.name(url);
  if (job.contains("line_in_step") && job.contains("step_number") && !url.empty())
    record.log_url =
        batch.name(fmt::format("{}#step:{}:{}", url, number_at(job, "step_number"), number_at(job, "line_in_step")));
  add_job_record(record, job, batch);
}

}  // namespace

Outcome outcome_of(const Json& job_or_run) {
  const std::string status = text_at(job_or_run, "status");
  if (status == "completed") return parse_outcome(text_at(job_or_run, "conclusion")).value_or(outcome::unknown);
  return status == "queued" ? outcome::queued : status == "in_progress" ? outcome::running : outcome::unknown;
}

bool is_dependabot_update(const Json& run) { return text_at(run, "path").starts_with("dynamic/dependabot/"); }

/// GitHub lists the open pull requests that match the run. Those need not have caused it, and may be into forks.
Json listed_pull_request(const Json& run) {
  if (!text_at(run, "event").starts_with("pull_request")) return nullptr;
  const int64_t repo = number_at(at(run, "repository"), "id");
  Json own = Json::array();
  for (const Json& pull : at(run, "pull_requests")) {
    const int64_t into = number_at(at(at(pull, "base"), "repo"), "id");
    if (!repo || !into || into == repo) own.push_back(pull);
  }
  return own.size() == 1 ? own.front() : Json();
}

Json without_copies(Json jobs) {
  std::ranges::stable_sort(jobs.get_ref<Json::array_t&>(), {},
                           [](const Json& job) { return number_at(job, "run_attempt"); });
  std::map<std::array<std::string, 3>, int64_t> first_attempts;
  Json kept = Json::array();
  for (Json& job : jobs) {
    const int64_t attempt = number_at(job, "run_attempt");
    const std::array key{text_at(job, "name"), text_at(job, "started_at"), text_at(job, "completed_at")};
    if (!key[2].empty() && first_attempts.try_emplace(key, attempt).first->second != attempt) continue;
    // A copy whose original is not listed ended before it was created.
    if (attempt > 1 && !key[2].empty() && time_at(job, "completed_at") + kMinute < time_at(job, "created_at")) {
      job["run_attempt"] = attempt - 1;
      job["is_copy"] = true;
      job.erase("created_at");
    }
    kept.push_back(std::move(job));
  }
  return kept;
}

void summarise_steps(Json& job) {
  for (const Json& step : std::exchange(job["steps"], nullptr)) {
    job["ran_steps"] = true;
    const bool failed = outcome_of(step) == outcome::fail;
    const Time start = time_at(step, "started_at");
    const Time seconds = start ? std::max<Time>(0, time_at(step, "completed_at") - start) : 0;
    if (failed || seconds) job["step_times"].push_back({mask_tokens(text_at(step, "name")), outcome_of(step), seconds});
    if (failed && !job.contains("step_number"))
      job.update({{"step", text_at(step, "name")}, {"step_number", number_at(step, "number")}});
  }
}

void add_run_records(const RunFacts& run, const Json& jobs, TableBuilder& batch) {
  const Record whole = whole_run(run, batch);
  if (jobs.empty() && whole.outcome == outcome::fail) batch.add(whole);
  Record shared = fields_of_run(run, batch);
  for (const Json& job : jobs) {
    shared.attempt = job.contains("run_attempt") ? number_at(job, "run_attempt") : whole.attempt;
    shared.run_outcome = shared.attempt == whole.attempt ? whole.run_outcome : outcome::unknown;
    add_job(shared, job, batch);
  }
}

void add_summary_record(const RunFacts& run, TableBuilder& batch) {
  Record record = whole_run(run, batch);
  record.context = batch.labels({to_label(mark::run_summary, batch)});
  batch.add(record);
}

void add_rename_record(const std::string& repo, const Json& run, const std::string& workflow, TableBuilder& batch) {
  // Every stored run has a record in its first attempt, which the summary then gives way to.
  const Json entry{{"id", at(run, "id")}, {"created_at", at(run, "created_at")}};
  add_summary_record({repo, workflow, entry}, batch);
}

}  // namespace flakecast::github
