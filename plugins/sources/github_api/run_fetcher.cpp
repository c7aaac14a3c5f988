#include "run_fetcher.hpp"

#include <job_details.hpp>

#include "artifacts.hpp"
#include "run_records.hpp"

namespace flakecast::github {

using Got = DetailFetcher::Got;

RunFetcher::RunFetcher(const std::string& repo, const CrawlContext& context)
    : repo_(repo),
      api_(context.api),
      details_(context.details),
      pull_requests_(repo, context.api),
      read_logs_(context.options.flag("logs")),
      artifacts_of_(context.options.text("artifacts")),
      artifact_names_(context.options.text("artifact_names")) {}

FetchedRun RunFetcher::fetch_run(const Json& run) {
  Json jobs = without_copies(api_.list(
      fmt::format("/repos/{}/actions/runs/{}/jobs?filter=all&per_page=100", repo_, number_at(run, "id")), "jobs"));
  Json pull;
  bool complete = add_pull_request(run, pull);
  for (Json& job : jobs) {
    summarise_steps(job);
    if (outcome_of(job) == outcome::fail || outcome_of(job) == outcome::cancelled) complete &= add_failure(run, job);
  }
  const bool any_failed = std::ranges::any_of(jobs, [](const Json& job) { return outcome_of(job) == outcome::fail; });
  if (artifacts_of_ == "all" || (artifacts_of_ == "red" && any_failed)) complete &= add_reports(run, jobs);
  for (const Json& job : jobs) {
    if (!job.contains("report_hint") || job.contains("reports")) continue;
    details_.note(
        repo_, "reports",
        fmt::format("failing tests were read from logs. Reports would also show passes and retries: use `{}`, and "
                    "upload the result in a step "
                    "`- {{uses: actions/upload-artifact@v4, if: always(), with: {{name: test-reports-JOB, path: "
                    "reports/}}}}`",
                    text_at(job, "report_hint")));
  }
  return {{{"jobs", std::move(jobs)}, {"pull", std::move(pull)}}, complete};
}

bool RunFetcher::add_pull_request(const Json& run, Json& pull) {
  pull = listed_pull_request(run);
  if (!pull.is_null() || !text_at(run, "event").starts_with("pull_request")) return true;
  return details_.attempt(repo_, "pull requests", [&] { pull = pull_requests_.of(run); }) != Got::failed_for_now;
}

std::string RunFetcher::log_path(const Json& job) const {
  return fmt::format("/repos/{}/actions/jobs/{}/logs", repo_, number_at(job, "id"));
}

std::string RunFetcher::passing_log(const std::string& workflow_path, const std::string& job_name) {
  const auto [green, is_new] = jobs_of_green_run_.try_emplace(workflow_path, Json::array());
  if (is_new) {
    const Json listed = api_.page(workflow_path + "/runs?status=success&per_page=1").body;
    for (const Json& latest : at(listed, "workflow_runs")) {
      green->second =
          api_.list(fmt::format("/repos/{}/actions/runs/{}/jobs?per_page=100", repo_, number_at(latest, "id")), "jobs");
    }
  }
  const auto same = std::ranges::find_if(green->second, [&](const Json& job) {
    return text_at(job, "name") == job_name && text_at(job, "conclusion") == "success";
  });
  return same == green->second.end() ? "" : api_.download(log_path(*same), kLargestDownload);
}

bool RunFetcher::add_failure(const Json& run, Json& job) {
  bool complete = true;
  // The log's lines come first, so that the signature is the one that `triage` gives.
  if (read_logs_ && outcome_of(job) == outcome::fail && job.contains("ran_steps")) {
    const std::string workflow = fmt::format("/repos/{}/actions/workflows/{}", repo_, number_at(run, "workflow_id"));
    const std::string name = text_at(job, "name");
    complete = details_.add_log(
        repo_, log_path(job), workflow + '\n' + name, [&] { return passing_log(workflow, name); },
        time_at(job, "completed_at"), job);
  }
  // Some kinds of token can never read these, so a refusal is final.
  const Got annotations = details_.attempt(repo_, "annotations", [&] {
    for (const Json& annotation :
         api_.list(fmt::format("/repos/{}/check-runs/{}/annotations?per_page=100", repo_, number_at(job, "id")), "")) {
      // Only the first line: the rest is what a test or a compiler printed.
      const std::string message = text_at(annotation, "message");
      if (text_at(annotation, "annotation_level") == "failure")
        put_message_line(split(trim(message), '\n').front(), job);
    }
  });
  return complete && annotations != Got::failed_for_now;
}

bool RunFetcher::add_reports(const Json& run, Json& jobs) {
  Json artifacts;
  bool complete = !details_.is_worth_retrying(details_.attempt(repo_, "artifacts", [&] {
    artifacts = api_.list(fmt::format("/repos/{}/actions/runs/{}/artifacts?per_page=100", repo_, number_at(run, "id")),
                          "artifacts");
  }));
  for (const Json& artifact : artifacts) {
    const std::string name = text_at(artifact, "name");
    if (at(artifact, "expired") == true || !RE2::PartialMatch(name, artifact_names_)) continue;
    if (const std::optional<size_t> uploader = uploader_of(artifact, jobs)) {
      complete &= add_artifact(artifact, jobs[*uploader]);
    } else {
      details_.note(
          repo_, "uploader",
          fmt::format("the artifact {} was left out, since it is not clear which job uploaded it. Put the job's "
                      "matrix values in its name",
                      name));
    }
  }
  return complete;
}

bool RunFetcher::add_artifact(const Json& artifact, Json& job) {
  const std::string name = text_at(artifact, "name");
  return !details_.is_worth_retrying(details_.attempt(repo_, "artifacts", [&] {
    if (std::cmp_greater(number_at(artifact, "size_in_bytes"), kLargestDownload))
      throw Error("{} is larger than the limit of {} MiB", name, kLargestDownload >> 20);
    const auto [found, fault] = reports_in(
        name, api_.download(fmt::format("/repos/{}/actions/artifacts/{}/zip", repo_, number_at(artifact, "id")),
                            kLargestDownload));
    if (!fault.empty())
      details_.note(repo_, "artifacts", fmt::format("some artifacts could not be read: {}: {}", name, fault));
    // A green job that uploads failures has gathered the reports of other jobs.
    const auto has_failure = [](const auto& entry) { return reports::overall_outcome(entry.second) == outcome::fail; };
    if (outcome_of(job) == outcome::pass && std::ranges::any_of(found, has_failure)) return;
    for (const auto& [path, report] : found)
      put_report(report, at(job, "reports").contains(path) ? fmt::format("{}/{}", name, path) : path, job);
  }));
}

}  // namespace flakecast::github
