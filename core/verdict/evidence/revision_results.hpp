// What the results on one revision say of a failing test or job.
#pragma once

#include "verdict/evidence/unbroken_failures.hpp"
#include "verdict/inference/code.hpp"

namespace flakecast::verdict::evidence {

struct RevisionResults : inference::RevisionRatio {
  const FailureBelief* failure = nullptr;  ///< the one that is hardest to explain without a fault in the code
  double similarity = 1;  ///< P(its appearance | it shares the red's fault) / P(its appearance | it has another)
  bool looks_alike = false;
  bool unlisted = false;  ///< a job that lists only its failures left it out
  bool passed_another_day = false;
  bool passed_afterwards = false;  ///< see UnbrokenFailures
  RecordId last_failure = kNone;
  uint32_t signature = 0;  ///< of `failure`
  uint32_t passed_here = 0, failed_here = 0, passed_elsewhere = 0, failed_elsewhere = 0;

  bool ran_here() const { return passed_here + failed_here > 0 || unlisted; }
  bool ran() const { return ran_here() || passed_elsewhere + failed_elsewhere > 0; }
  /// `ratio`, allowing that a fault of the revision's own, with these odds, would explain its failures as well.
  double net(double ratio, double own_odds) const {
    return failure ? ratio / (1 + own_odds * ratio / similarity) : ratio;
  }
};

/// Reads the results of one failing test or job on any revision, leaving out the red itself.
class RevisionReader {
 public:
  using Group = index::Results::Group;

  RevisionReader(const Context& context, const Failure& failure)
      : context_(context),
        history_(context.history()),
        failure_(failure),
        own_(context.seen.failures.history_of(failure)) {}

  const Failure& failure() const { return failure_; }
  /// The revisions on which it ran, and the position among them at which `revision` is or would be.
  const std::vector<Group>& revisions() const { return own_.results->groups; }
  size_t position_of(uint32_t revision) const;

  RevisionResults read(uint32_t revision) const;
  /// Of very many results, only those that came nearest to the red, and the nearest of its own site.
  RevisionResults read(const Group& group) const;
  /// The same, leaving out the other sites.
  RevisionResults read_here(uint32_t revision) const;

 private:
  using Entry = index::Results::Entry;
  using Entries = std::span<const Entry>;

  const Group* find_group(uint32_t revision) const;
  Entries entries_of(const Group& group) const;
  Entries entries_here(const Group& group) const;
  std::vector<Entry> nearest_entries(const Group& group) const;
  RevisionResults read(Entries entries, bool is_own_revision) const;
  void observe(const Entry& entry, bool is_own_revision, RevisionResults& platform, RevisionResults& revision) const;
  void observe_pass(RecordId id, bool is_own_revision, RevisionResults& platform) const;
  void observe_failure(const Red& red, const Failure& other, RevisionResults& platform,
                       RevisionResults& revision) const;
  bool ended_alike(const Red& other) const;
  bool is_another_day(RecordId id) const;
  bool is_after_unbroken_failures(RecordId failure) const;
  /// True for another try of the red's own job on the same code.
  bool is_own_retry(RecordId id) const;

  const Context& context_;
  const History& history_;
  const Failure& failure_;
  const index::FailureHistory& own_;
  uint32_t site_ = context_.site_of(failure_);
  uint32_t revision_ = context_.links().revision;
  size_t each_side_ = context_.parameters.count("limits.results_each_side"_p);
  mutable std::optional<UnbrokenFailures> unbroken_;
};

}  // namespace flakecast::verdict::evidence
