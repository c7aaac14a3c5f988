// The rule by which `gate` lets a failure through. `audit` and `verdicts --blind` apply the same one to the past.
#pragma once

#include <map>
#include <optional>

#include "analysis/analysis.hpp"
#include "config/gate_policy.hpp"

namespace flakecast::advice {

/// The tests that a job ran and did not skip.
struct TestCount {
  size_t names = 0;
  size_t results = 0;  ///< a name counts once for each variant
};

TestCount count_tests_run(const Table& table, const Record& record);

/// Empty unless `ran` is less than `share` of `usual`.
std::string objection_to_count(TestCount ran, std::optional<TestCount> usual, double share);

/// Says why a failure is not excused; empty if it is. It looks only at the records before the red.
class Excuses {
 public:
  Excuses(const analysis::Analysis& analysis, config::GatePolicy policy);

  std::string objection(const Verdict& job, const TestVerdict& test) const;
  /// Those to the job as a whole, whatever its tests' own verdicts are.
  std::string objection_to_job(const Verdict& job) const;
  /// Those of them that no retry can answer.
  std::string objection_to_results(const Verdict& job) const;
  /// True if, where tests are run again, a pass on this code is what excuses the failure.
  bool needs_retry(const Verdict& job, const TestVerdict& test) const;
  bool excuses(const Verdict& job) const;

  /// How many tests that job ran lately; nothing if it has listed none.
  std::optional<TestCount> usual_tests(uint32_t series, RecordId before) const;

 private:
  using TestInRepo = std::pair<Name, TestId>;
  /// A test's first record, and its first on another change than that one's.
  struct FirstRuns {
    RecordId first;
    RecordId elsewhere = kNone;
  };

  struct Failure {
    RecordId record;
    FailureText text;
  };

  void find_first_runs();
  TestInRepo key_of(RecordId id, TestId test) const {
    return {analysis_.history().record(id).repo, analysis_.history().original_of(id, test)};
  }
  uint32_t change_of(RecordId id) const { return analysis_.history().revision_of(id).change; }
  bool is_known(RecordId id, TestId test) const;
  bool has_plugins_clue(RecordId id, const TestVerdict& test) const;
  /// The latest failures with the test's signature on other changes, the nearest first.
  std::vector<Failure> alike_elsewhere(RecordId id, const TestVerdict& test) const;
  bool has_just_failed_so(RecordId id, const TestVerdict& test) const;
  bool fails_in_a_new_way(RecordId id, const TestVerdict& test) const;
  bool fails_again_on_change(RecordId id, const TestVerdict& test) const;
  std::string objection_to_retries(RecordId id) const;

  const analysis::Analysis& analysis_;
  config::GatePolicy policy_;
  std::map<TestInRepo, FirstRuns> first_runs_;  ///< of the tests that have failed
  std::map<TestInRepo, std::vector<Failure>> failures_;
  std::map<TestInRepo, std::vector<RecordId>> failed_tries_;  ///< the record of each, in green jobs too
  mutable std::unordered_map<RecordId, TestCount> counts_;
};

}  // namespace flakecast::advice
