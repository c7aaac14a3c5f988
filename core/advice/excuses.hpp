// The rule by which `gate` lets a failure through. `audit` and `verdicts --blind` apply the same one to the past.
#pragma once

#include <map>
#include <optional>

#include "advice/judged.hpp"
#include "config/gate_policy.hpp"

namespace flakecast {

/// Says why a failure is not excused; empty if it is. It looks only at the records before the red.
class Excuses {
 public:
  Excuses(const Judged& judged, GatePolicy policy);

  std::string objection(const Verdict& job, const TestVerdict& test) const;
  /// Those to the job as a whole, whatever its tests' own verdicts are.
  std::string objection_to_job(const Verdict& job) const;
  bool excuses(const Verdict& job) const;

  /// How many tests that job ran lately; nothing if it has listed none.
  std::optional<size_t> usual_tests(uint32_t series, RecordId before) const;

 private:
  using TestInRepo = std::pair<Name, TestId>;
  /// A test's first record, and its first on another change than that one's.
  struct Debut {
    RecordId first;
    RecordId elsewhere = kNone;
  };

  void note_debuts();
  uint32_t change_of(RecordId id) const { return judged_.history.revision_of(id).change; }
  bool is_known(RecordId id, TestId test) const;
  bool has_plugins_clue(RecordId id, const TestVerdict& test) const;
  bool has_just_failed_so_elsewhere(RecordId id, const TestVerdict& test) const;

  Judged judged_;
  GatePolicy policy_;
  std::map<TestInRepo, Debut> debuts_;  ///< of the tests that have failed
  std::map<TestInRepo, std::vector<std::pair<RecordId, std::string_view>>> failures_;  ///< with their signatures
};

/// Those that it lists and did not skip.
size_t count_tests_run(const Table& table, const Record& record);

/// Empty unless `ran` is less than `share` of `usual`.
std::string objection_to_count(size_t ran, std::optional<size_t> usual, double share);

}  // namespace flakecast
