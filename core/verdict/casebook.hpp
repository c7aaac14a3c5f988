#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "verdict/case.hpp"
#include "verdict/signatures.hpp"

namespace flakecast {

/// What can be seen: the records before `end`, the last of which finished at `now`.
struct Horizon {
  RecordId end;
  Time now;

  bool shows(RecordId id) const { return id < end; }
};

/// A test, or a job on all its platforms.
struct Subject {
  struct Home {
    uint32_t series;
    RecordId since;  ///< the record that first shows the subject to run in this series
  };
  struct Failure {
    RecordId record;
    const Symptom* symptom;  ///< null if the test passed on a later try in the same job
    uint32_t signature;
    float share;  ///< for such a test: how much it counts as a flake of its own
  };
  /// A job's former name, whose flakes count as its own.
  struct Former {
    uint32_t subject;
    uint32_t series;
    RecordId since;
  };

  TestId test = kNone;
  std::vector<Former> formers;
  std::vector<Home> homes;        ///< ascending by series
  std::vector<Failure> failures;  ///< ascending by record
  uint32_t suite = 0;
};

/// The passes and failures of some series, grouped by revision. Subjects with the same homes share one.
struct Suite {
  struct Execution {
    RecordId record;
    uint32_t series;
  };
  struct Stop {
    uint32_t line;
    uint32_t revision;
    fc_range executions;  ///< ascending by series, then by record
  };

  std::vector<Execution> executions;
  std::vector<Stop> stops;  ///< ascending by line, then by revision
};

/// The jobs of one pool, one runner, or one runner at one job, in the order in which they started.
struct Shift {
  Time time;
  RecordId record;
  bool is_red = false;  ///< spares a walk the look at each pass

  auto operator<=>(const Shift&) const = default;
};

/// The cases, and the indices that find a case's neighbours without a pass over the history.
/// The indices cover every record: whoever reads them skips what lies beyond the horizon.
class Casebook {
 public:
  Casebook(const History& history, const Clues& clues, Signatures& signatures);

  const History& history() const { return history_; }
  std::vector<Case>& cases() { return cases_; }
  /// Null unless the record is red.
  const Case* case_of(RecordId id) const {
    const uint32_t index = history_.links(id).verdict;
    return index == kNone ? nullptr : &cases_[index];
  }

  const Subject& subject(const Symptom& symptom) const { return subjects_[symptom.subject]; }
  const Subject& subject(const Subject::Former& former) const { return subjects_[former.subject]; }
  const Suite& suite(const Subject& subject) const { return suites_[subject.suite]; }
  /// The series' records that passed or failed, ascending.
  std::span<const RecordId> decided(uint32_t series) const { return decided_[series]; }
  std::span<const RecordId> decided_on_trunk(uint32_t series) const { return decided_on_trunk_[series]; }
  /// At most `count` of those in the record's own series that came just before it.
  std::span<const RecordId> decided_before(RecordId id, size_t count) const;
  /// The revisions of a change, ascending.
  std::span<const uint32_t> revisions_of(uint32_t change) const { return changes_[change]; }
  /// The revision whose commit this record names as its base; kNone if there is none.
  uint32_t base_revision(const Record& record, Horizon horizon) const;

  /// Empty if the record does not name that scope.
  std::span<const Shift> shifts(Scope scope, RecordId id) const;
  Shift shift_of(RecordId id) const;

  /// The median time of the series' last passes before the record; 0 if there are too few.
  double usual_duration(RecordId id) const;

 private:
  void open_case(RecordId id, const Clues& clues, Signatures& signatures);
  void note_unusual_step(Case& red) const;
  void index_subjects(Signatures& signatures);
  void find_homes_of_tests(const std::unordered_map<TestId, std::vector<std::pair<uint64_t, uint32_t>>>& subjects_of);
  void index_suites();
  void index_shifts();

  History history_;
  std::vector<Case> cases_;
  std::vector<Subject> subjects_;
  std::vector<Suite> suites_;
  std::vector<std::vector<RecordId>> decided_;
  std::vector<std::vector<RecordId>> decided_on_trunk_;
  std::vector<std::vector<uint32_t>> changes_;
  std::unordered_map<uint64_t, RecordId> first_of_commit_;
  std::vector<std::vector<Shift>> shifts_;
  std::vector<std::array<uint32_t, kScopes>> shifts_of_case_;
};

}  // namespace flakecast
