#pragma once

#include <flakecast/table.hpp>
#include <string>

namespace flakecast {

using Cause = fc_cause;
using Place = fc_place;
using Links = fc_links;
using Series = fc_series;
using Run = fc_run;
using Revision = fc_revision;
using Sequence = fc_sequence;
using Job = fc_job;
using JobRun = fc_job_run;
using TestAlias = fc_test_alias;
using Weights = fc_weights;
using FailureText = fc_failure_text;
using Verdict = fc_verdict;
using TestVerdict = fc_test_verdict;

namespace cause {
inline constexpr Cause unknown = FC_CAUSE_UNKNOWN, broken = FC_CAUSE_BROKEN, inherited = FC_CAUSE_INHERITED,
                       flaky = FC_CAUSE_FLAKY, infra = FC_CAUSE_INFRA, upload = FC_CAUSE_UPLOAD,
                       superseded = FC_CAUSE_SUPERSEDED, collateral = FC_CAUSE_COLLATERAL,
                       cancelled = FC_CAUSE_CANCELLED;
}

namespace place {
inline constexpr Place unknown = FC_PLACE_UNKNOWN, trunk = FC_PLACE_TRUNK, change = FC_PLACE_CHANGE,
                       queue = FC_PLACE_QUEUE;
}

/// The words for the causes, in the order of their values.
inline constexpr auto kCauseNames = std::to_array<std::string_view>(
    {"unknown", "broken", "inherited", "flaky", "infra", "upload", "superseded", "collateral", "cancelled"});

inline std::string_view to_string(Cause cause) {
  return kCauseNames[static_cast<size_t>(cause) < kCauseNames.size() ? cause : cause::unknown];
}
std::optional<Cause> parse_cause(std::string_view word);

/// What a rule or a plugin makes of one red.
struct Clue {
  Cause cause = cause::unknown;
  double weight = 1;  ///< how many times likelier the red is under this cause than under the others
  std::string reason{};
  TestId test = kNone;  ///< set if the clue is about one failing test
};

/// A constant view of the records, how they relate, and their verdicts. It owns nothing, and is cheap to copy.
class History : public Table {
 public:
  explicit History(const fc_history& raw)
      : Table(*raw.table), history_(raw), links_(raw.links), revisions_(raw.revisions) {}

  /// The moment that "open" and "resolved" refer to; 0 if no record has a time.
  Time now() const { return history_.now; }

  Array<Series> series() const { return Array<Series>(history_.series); }
  Array<Run> runs() const { return Array<Run>(history_.runs); }
  Array<Revision> revisions() const { return revisions_; }
  Array<Sequence> sequences() const { return Array<Sequence>(history_.sequences); }
  Array<Job> jobs() const { return Array<Job>(history_.jobs); }
  Array<JobRun> job_runs() const { return Array<JobRun>(history_.job_runs); }
  Array<TestAlias> test_aliases() const { return Array<TestAlias>(history_.test_aliases); }
  Array<Verdict> verdicts() const { return Array<Verdict>(history_.verdicts); }

  /// The records of a series, run, revision, sequence or job run, oldest first.
  template <class Group>
  Array<RecordId> records_of(const Group& group) const {
    return Array<RecordId>(history_.members).slice(group.records);
  }

  const Links& links(RecordId id) const { return links_[id]; }
  const Series& series_of(RecordId id) const { return series()[links(id).series]; }
  const Run& run_of(RecordId id) const { return runs()[links(id).run]; }
  const Revision& revision_of(RecordId id) const { return revisions()[links(id).revision]; }
  const Sequence& sequence_of(RecordId id) const { return sequences()[links(id).sequence]; }

  const JobRun& job_run_of(RecordId id) const { return job_runs()[links(id).job_run]; }
  const Job& job_of(RecordId id) const { return jobs()[job_run_of(id).job]; }
  Array<JobRun> runs_of(const Job& job) const { return job_runs().slice(job.runs); }

  /// A test that the record lists, under the first name that it had in that repository and component.
  TestId original_of(RecordId id, TestId test) const;

  /// Null unless the record is red.
  const Verdict* verdict_of(RecordId id) const {
    const uint32_t index = links(id).verdict;
    return index == kNone ? nullptr : &verdicts()[index];
  }
  Array<TestVerdict> tests_of(const Verdict& verdict) const {
    return Array<TestVerdict>(history_.test_verdicts).slice(verdict.tests);
  }

  /// A retry sequence as letters, such as "FFP". A `?` stands for each earlier attempt that is not in the history.
  std::string letters(const Sequence& sequence) const;

 private:
  fc_history history_;
  // These are read most often, so they are checked only once.
  Array<Links> links_;
  Array<Revision> revisions_;
};

/// P for a pass, F for a failure, C for a cancellation, S for a skip, and ? for the rest.
char letter_of(Outcome outcome);

}  // namespace flakecast
