// GitHub's runs and jobs, as records.
#pragma once

#include <flakecast/table_builder.hpp>

#include "github.hpp"

namespace flakecast::github {

/// `unknown` for a job that waits for an approval or a concurrency group, and not for a runner.
Outcome outcome_of(const Json& job_or_run);

/// These run on the default branch, and test nothing of it.
bool is_dependabot_update(const Json& run);

/// The pull request that started the run, if its entry shows that; else null.
Json listed_pull_request(const Json& run);

/// The jobs of one run, each once: a partial re-run lists the untouched jobs again, with new ids and their old times.
Json without_copies(Json jobs);

/// Replaces `steps` by `step_times`, for those that failed or took time, and by `step` and `step_number`, for the first
/// that failed.
void summarise_steps(Json& job);

struct RunFacts {
  std::string repo;
  std::string workflow;
  const Json& entry;
  Json pull_request{};  ///< null if there is none
};

/// Adds a record for each job; or one for the whole run, if it failed with no job at all.
void add_run_records(const RunFacts& run, const Json& jobs, TableBuilder& batch);
/// Adds a summary of the run, which lends its fields to its jobs, wherever those are read from.
void add_summary_record(const RunFacts& run, TableBuilder& batch);
/// Adds a summary that says no more than which workflow the run is of.
void add_rename_record(const std::string& repo, const Json& run, const std::string& workflow, TableBuilder& batch);

}  // namespace flakecast::github
