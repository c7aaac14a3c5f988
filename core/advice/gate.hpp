// Decides, in a CI job, whether all of its failures are excusable.
#pragma once

#include <flakecast/table_builder.hpp>

#include "advice/excuses.hpp"

namespace flakecast::advice {

/// Plain values, so that it can come from a server as well.
struct GateResult {
  struct Failure {
    std::string test{}, file{};
    std::string verdict{};
    double confidence = 0;
    std::string line{};                      ///< of its message
    std::string reason{};                    ///< for the verdict
    std::string objection{};                 ///< empty if it is excused
    uint32_t retries_allowed = 0;            ///< set if a pass in so many further tries would excuse it
    uint32_t retries = 0;                    ///< that were made
    std::vector<std::string> retry_after{};  ///< the tests that set up what it needs
  };

  uint64_t tests = 0;                     ///< that ran
  std::vector<Failure> failures{};        ///< those that are not excused first
  std::vector<std::string> objections{};  ///< to the job as a whole
  std::vector<std::string> remarks{};

  bool passes() const;
  /// One sentence.
  std::string headline() const;
};

/// Whether the caller will run flakes again. If so, none is excused yet.
enum class Retries { none, follow };

/// The record of `past` that the job is most like: the latest of its name, else the one that lists most of its tests.
/// `job` has one record. Null if there is none.
const Record* most_similar_job(const Table& job, const Table& past);

/// The job with what its reports cannot say, such as its labels, taken from the relative. It is not in the host's
/// order.
TableBuilder with_labels_of(const Table& job, const Table& past, const Record* similar_job);

/// `judged` is blind, and holds the job and its relative. `past` is the table that the relative is from.
GateResult decide_gate(const Table& job, const Table& past, const Record* similar_job,
                       const analysis::Analysis& analysis, const config::GatePolicy& policy, Retries retries);

/// For when the history cannot be had, for the reason given: only a job in which tests ran and nothing failed passes.
GateResult decide_without_history(const Table& job, const std::string& reason);

}  // namespace flakecast::advice
