#include "json_source.hpp"

#include <re2/re2.h>

#include <job_details.hpp>
#include <saved_json.hpp>

#include "gh_output.hpp"
#include "run_records.hpp"
#include "workflow_names.hpp"

namespace flakecast::github {
namespace {

/// Sets `repo` and `run_id` to what the address of a run or a job shows, unless they are known.
void fill_from_url(const Json& object, std::string& repo, std::string& run_id) {
  static const RE2 run_url(R"(/([^/]+/[^/]+)/actions/runs/(\d+))");
  for (const char* key : {"run_url", "html_url"}) {
    std::string found_repo;
    std::string found_run;
    RE2::PartialMatch(text_at(object, key), run_url, &found_repo, &found_run);
    if (repo.empty()) repo = found_repo;
    if (run_id.empty()) run_id = found_run;
  }
}

/// Gathers a file's runs and jobs, since a workflow's name and the copies of a job show only among several.
class SavedRuns {
 public:
  /// Throws Error if it is neither a run nor a job, and holds none.
  void add(Json& object) {
    if (is_from_gh(object)) object = as_from_api(object);
    const std::string repo = text_at(at(object, "repository"), "full_name");
    if (object.contains("workflow_job")) {
      add_job(std::move(object["workflow_job"]), repo, true);
    } else if (object.contains("workflow_run")) {
      names_.add_workflow(at(object, "workflow"));
      add_run(std::move(object["workflow_run"]), repo);
    } else if (object.contains("workflow_runs")) {
      for (Json& run : object["workflow_runs"]) add_run(std::move(run), "");
    } else if (object.contains("jobs")) {
      add_run_with_jobs(object);
    } else if (object.contains("completed_at")) {
      add_job(std::move(object), "", false);
    } else {
      add_run(std::move(object), "");
    }
  }

  void add_records(const std::string& default_repo, TableBuilder& batch) {
    names_.infer_from(runs_);
    const auto repo_or_default = [&](const std::string& repo) { return repo.empty() ? default_repo : repo; };
    for (const Json& run : runs_)
      add_summary_record({repo_or_default(text_at(run, "repo")), names_.of(run), run, listed_pull_request(run)}, batch);
    for (auto& [key, listed] : jobs_) {
      for (const Json& job : without_copies(std::move(listed))) {
        // The original has a delivery of its own.
        if (at(job, "is_copy") == true && at(job, "is_delivery") == true) continue;
        const Json run{{"id", key.second}, {"head_branch", at(job, "head_branch")}, {"head_sha", at(job, "head_sha")}};
        add_run_records({repo_or_default(key.first), text_at(job, "workflow_name"), run}, Json::array({job}), batch);
      }
    }
  }

 private:
  static void check_state(const Json& object) {
    const std::string status = text_at(object, "status");
    if (status.empty() || (status == "completed" && text_at(object, "conclusion").empty()))
      throw Error("a run or a job has no status or conclusion; ask gh for both with --json");
    for (const char* key : {"created_at", "started_at", "updated_at", "completed_at"}) time_at(object, key);
    pool_of(at(object, "labels"));
  }

  void add_run(Json run, std::string repo) {
    check_state(run);
    std::string id = text_at(run, "id");
    if (repo.empty()) repo = text_at(at(run, "repository"), "full_name");
    fill_from_url(run, repo, id);
    run.update({{"repo", repo}, {"id", id}});
    runs_.push_back(std::move(run));
  }

  void add_run_with_jobs(Json& run) {
    std::string repo;
    std::string id = text_at(run, "id");
    fill_from_url(run, repo, id);
    for (Json& job : std::exchange(run["jobs"], nullptr)) {
      fill_from_url(job, repo, id);
      if (!job.contains("run_id")) job["run_id"] = id;
      for (const char* key : {"run_attempt", "head_branch", "head_sha"}) {
        if (run.contains(key)) job.emplace(key, run[key]);
      }
      if (run.contains("name")) job.emplace("workflow_name", run["name"]);
      add_job(std::move(job), repo, false);
    }
    if (text_at(run, "status").empty()) return;
    run["id"] = id;
    add_run(std::move(run), repo);
  }

  void add_job(Json job, std::string repo, bool is_delivery) {
    check_state(job);
    std::string run_id = text_at(job, "run_id");
    fill_from_url(job, repo, run_id);
    summarise_steps(job);
    job["is_delivery"] = is_delivery;
    jobs_.try_emplace({repo, run_id}, Json::array()).first->second.push_back(std::move(job));
  }

  WorkflowNames names_;
  std::vector<Json> runs_;
  std::map<std::pair<std::string, std::string>, Json> jobs_;  ///< by repository and run
};

}  // namespace

PluginInfo JsonSource::info() {
  return {"github_json", "GitHub's runs and jobs as JSON, from `gh run list`, `gh run view`, `gh api` or a webhook"};
}

int JsonSource::recognise(const Input& input) {
  static const RE2 from_api(R"re("(workflow_runs"\s*:\s*\[|workflow_(job|run)"\s*:\s*\{|(check_run|jobs)_url"\s*:))re");
  static const RE2 from_gh(R"re("(databaseId|workflowName|headBranch)"\s*:)re");
  static const RE2 state(R"re("(conclusion|status)"\s*:)re");
  static const RE2 no_jobs(R"re(^\s*\{\s*("total_count"\s*:\s*0\s*,\s*)?"jobs"\s*:\s*\[\s*\])re");
  if (!starts_like_json(input)) return 0;
  const auto has = [head = input.head()](const RE2& pattern) {
    return RE2::PartialMatch({head.data(), head.size()}, pattern);
  };
  return has(from_api) || (has(from_gh) && has(state)) || has(no_jobs) ? 80 : 0;
}

void JsonSource::read(const Input& input, const Host& host) {
  SavedRuns saved;
  visit_saved_objects(input, host, [&](Json& object) { saved.add(object); });
  TableBuilder batch;
  const std::string repo(batch.text(host.identity(batch).repo));
  saved.add_records(repo, batch);
  host.emit(batch);
}

}  // namespace flakecast::github
