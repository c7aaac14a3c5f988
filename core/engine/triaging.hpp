#pragma once

#include "advice/triage.hpp"
#include "engine/task.hpp"

namespace flakecast::engine {

/// Each is a file, a folder, a zip, or - for standard input.
struct TriageRequest {
  std::string log{};
  std::vector<std::string> passing{};
  std::string text{};  ///< the log itself, in place of `log`
};

struct TriageResult {
  std::vector<advice::Triage> jobs;  ///< at least one; those whose failure is clearest come first
  std::optional<analysis::Analysis> stored;
};

/// At least one; those whose failure is clearest come first. Throws Error if there is no log to read.
std::vector<JobLog> read_logs(Task& task, const TriageRequest& request);

/// Reads the store if there is one, and no source.
TriageResult triage_logs(Task& task, std::vector<JobLog> logs);

/// See LogReader::features_of.
std::string log_features(Task& task, const TriageRequest& request);

}  // namespace flakecast::engine
