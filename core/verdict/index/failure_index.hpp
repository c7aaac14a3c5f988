#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <flakecast/test_runs.hpp>
#include <map>

#include "history/numbering.hpp"
#include "verdict/index/red_index.hpp"

namespace flakecast::verdict::index {

/// One time that a test or a job failed.
struct Occurrence {
  const Failure* failure;  ///< null if the test recovered, or its job is not red
  RecordId record;
  uint32_t change;  ///< that of the record
  uint32_t signature;
  float share = -1;  ///< how much a test that recovered counts as a flake of its own; negative for any other

  /// True if the test passed on a later try in the same job.
  bool recovered() const { return share >= 0; }
};

/// Where something runs. For a test that is a job, in whichever shard; for a job (`test` is kNone), a series.
inline uint32_t site_of(const History& history, RecordId id, TestId test) {
  return test == kNone ? history.links(id).series : history.job_run_of(id).job;
}

/// Each list ascends.
struct Site {
  uint32_t number;
  RecordId since;  ///< the record that first shows the test or job to run here
  std::vector<RecordId> runs{}, runs_on_trunk{};
  std::vector<RecordId> unlisted{};  ///< see TestRuns::Entry
};

/// The runs of a test or job, by site and by revision. Tests that ran in the same records share one.
struct Results {
  struct Entry {
    RecordId record;
    RecordId withdrawn_by = kNone;
    bool unlisted = false;
    // Copies, since entries are read far more often than anything else.
    bool lists_tests = false, has_results = false;
    uint32_t labels = 0;
    uint32_t red = kNone;  ///< its number, if the record is one
    uint32_t site = 0;
    RecordId known_from = 0;  ///< the later of the record and its site's `since`

    bool is_visible(Horizon horizon) const { return horizon.includes(known_from) && !horizon.includes(withdrawn_by); }
  };
  struct Group {
    uint32_t line;
    uint32_t revision;
    fc_range entries;  ///< ascending by site, then by record
  };

  std::deque<Site> sites;  ///< ascending by number
  std::vector<Entry> entries;
  std::vector<Group> groups;  ///< ascending by line, then by revision
  tsl::robin_map<uint32_t, uint32_t> group_of_revision;
  /// For each group of more than `limits.results_each_side`, by its revision: its entries, ascending by record.
  std::map<uint32_t, std::vector<const Entry*>> large_groups;

  /// Those of all the sites together, but for `late_sites`.
  std::vector<RecordId> runs, runs_on_trunk;
  std::vector<const Site*> late_sites;  ///< that have runs before their `since`
  RecordId since = kNone;               ///< the earliest of the sites'
};

/// Where a test, or a job on all its platforms, has run and when it has failed.
struct FailureHistory {
  /// A job's former name, whose flakes count as its own.
  struct Former {
    const FailureHistory* history;
    uint32_t series;
    RecordId since;
  };

  std::vector<Former> formers;
  std::span<const Occurrence> occurrences;  ///< ascending by record; in one record, the failures first
  const Results* results = nullptr;

  /// The visible occurrences that are nearest to a record, at most `each_side` before and after it.
  /// It is quickest if the record's first occurrence is at `guess`.
  std::span<const Occurrence> around(RecordId id, size_t each_side, Horizon horizon, size_t guess = 0) const;
  // Each is null if there is none.
  const Occurrence* in_record(RecordId id) const;
  const Site* find_site(uint32_t number) const;
};

/// The history of every test and job that has failed.
class FailureIndex {
 public:
  FailureIndex(const History& history, const SeriesIndex& series, const RedIndex& reds, const Signatures& signatures,
               const Parameters& parameters);

  const FailureHistory& history_of(const Failure& failure) const { return *of_failure_[failure.number].own; }
  /// The same, but for a shard that names no test it is that of the whole job.
  const FailureHistory& history_of_all_shards(const Failure& failure) const;
  /// The visible occurrences of the same test or job that are nearest to a record.
  std::span<const Occurrence> around(const Failure& failure, RecordId id, size_t each_side, Horizon horizon) const {
    return history_of(failure).around(id, each_side, horizon, of_failure_[failure.number].position);
  }
  /// The failure of the occurrence just before it; null if there is none.
  const Failure* previous(const Failure& failure) const {
    const uint32_t number = of_failure_[failure.number].previous;
    return number == kNone ? nullptr : &reds_.failures()[number];
  }
  /// How many tests the red's job had listed by then, divided among its shards.
  uint32_t known_tests(const Red& red) const { return known_tests_[red.number]; }

 private:
  /// For a job: the record from which each series counts as one of its sites.
  using SeriesSince = std::map<uint32_t, RecordId>;
  struct Listing {
    const FailureHistory* own;
    uint32_t position;  ///< among its occurrences
    uint32_t previous;
  };
  /// The occurrences of a test or job, while they are being listed.
  struct Subject {
    FailureHistory history;
    uint32_t count = 0;
    uint32_t first = kNone;  ///< in `occurrences_`
    uint32_t listed = 0;
    uint32_t last_failure = kNone;
  };

  /// Calls `visit(subject, occurrence)`, ascending by record. A shard's failure comes again for its whole job.
  template <class Visit>
  void for_each_occurrence(const Signatures& signatures, float most_recoveries, Visit visit);
  Subject& subject_of(RecordId id, TestId test);
  void list_occurrences(const Signatures& signatures, float most_recoveries);
  void find_results_of_jobs(const SeriesIndex& series);
  void find_results_of_tests();
  void add_results(std::map<uint32_t, Subject>& families, const std::map<uint32_t, SeriesSince>& sites,
                   const SeriesIndex& series);
  void add_run(Results& results, Results::Entry entry) const;
  void group_by_revision(Results& results) const;
  static void join_sites(Results& results);
  void count_known_tests();

  const History& history_;
  const RedIndex& reds_;
  size_t largest_plain_group_;
  history::Numbering<3> test_numbers_;
  std::deque<std::pair<TestKey, Subject>> tests_;
  size_t last_test_ = 0;                  ///< that was looked up
  std::map<uint32_t, Subject> families_;  ///< by the family of a series
  std::map<uint32_t, Subject> sharded_;   ///< by the family of a sharded job
  std::vector<Occurrence> occurrences_;   ///< of one subject after another
  std::deque<Results> results_;
  std::vector<Listing> of_failure_;
  std::vector<uint32_t> known_tests_;
};

}  // namespace flakecast::verdict::index
