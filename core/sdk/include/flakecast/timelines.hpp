// The results of a test or a job over time, and the one tally that every rate is taken from.
#pragma once

#include <flakecast/stats.hpp>
#include <flakecast/test_runs.hpp>
#include <map>
#include <span>

namespace flakecast {

/// One run of a test or of a job that passed or failed.
struct Trial {
  RecordId record;         ///< for a job in shards, the one that shows its gravest result
  uint32_t job = kNone;    ///< that ran it, under the name that it had then
  TestId test = kNone;     ///< for a failure, under the name that it had there; for a pass, under its first
  bool failed = false;     ///< on any try inside the job
  bool recovered = false;  ///< and then passed there
  bool inferred = false;   ///< a pass of a green job that lists no tests
  // Of a failure.
  Cause cause = cause::unknown;
  double confidence = 0;
  double p_chance = 0;
  FailureText text{};

  bool is_flake() const { return failed && cause == cause::flaky; }
};

struct Tally {
  uint32_t runs = 0;
  uint32_t failures = 0;
  uint32_t flakes = 0;  ///< the failures that were by chance

  Tally() = default;
  explicit Tally(std::span<const Trial> trials);

  /// Of flakes.
  double rate() const { return runs ? static_cast<double>(flakes) / runs : 0; }
  /// The 90% interval of that rate.
  stats::Interval interval() const { return stats::Beta().after(flakes, runs - flakes).interval(); }

  /// "failed 14 of 812 runs, 11 of them by chance: a flake rate of 1.4%"
  std::string phrase() const;
  /// `runs`, `failures`, `flakes`, `rate`, `rate_low` and `rate_high`, for a finding.
  std::map<std::string, double> figures() const;
};

/// Not for several threads at once. The history must have its verdicts.
class TestTimelines {
 public:
  explicit TestTimelines(const History& history) : history_(history), runs_(history) {}

  /// Oldest first.
  std::vector<Trial> trials(const TestKey& test) const;
  /// The same for the test together with its other variants. A rate is taken over these.
  std::vector<Trial> trials_of_all_variants(const TestKey& test) const;

  /// The jobs that have run the test.
  const TestRuns::Sites& sites(const TestKey& test) const { return runs_.sites(test); }
  /// True if the record is a run of the test in one of those, and it passed, if only on a later try.
  bool passed_in(RecordId id, const TestRuns::Site& site, const TestKey& test) const;
  /// True if a test that the record lists passed in another try of the same job on the same code, in whichever shard.
  bool passed_on_same_code(RecordId id, TestId test) const;

  /// The seconds that one of its trials took; 0 if that is unknown.
  double duration(const Trial& trial, const TestKey& test) const;

  /// Its latest name, with "…" for any random id.
  std::string name(const TestKey& test) const;
  /// The tests that have or had this name: one variant for each repository and component.
  std::vector<TestKey> find(std::string_view name) const;

 private:
  Trial trial_of(const TestRuns::Entry& entry, uint32_t job, const TestKey& test) const;
  Trial trial_of_tries(RecordId id, Array<Result> tries) const;

  History history_;
  TestRuns runs_;
  mutable std::map<RecordId, size_t> recoveries_;  ///< how many tests recovered, in the records that were asked about
};

/// The runs of a job, under its present name and its former ones, oldest first. All the shards of one attempt are one
/// run. A cancellation counts only if its verdict is a failure's, as a time-out's is.
std::vector<Trial> job_trials(const History& history, uint32_t job);

/// The jobs that no later one continues, ascending.
std::vector<uint32_t> current_jobs(const History& history);

/// Those of them that have or had this name, or a shard of this name.
std::vector<uint32_t> find_jobs(const History& history, std::string_view name);

/// What to call a job in a sentence: as `Table::job_title` does, but without the shard.
std::string job_title(const History& history, const Job& job);

}  // namespace flakecast
