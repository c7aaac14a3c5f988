#pragma once

#include <span>

#include "history/repositories.hpp"
#include "verdict/index/red.hpp"

namespace flakecast::verdict::index {

/// The records of each series that passed or failed, ascending. A time-out counts as a failure.
class SeriesIndex {
 public:
  SeriesIndex(const history::RepositoryHistory& repository, const model::Clues& clues, const Parameters& parameters);

  std::span<const RecordId> decided(uint32_t series) const { return decided_[series]; }

  /// At most `count` of those in the record's own series that came just before it.
  std::span<const RecordId> decided_before(RecordId id, size_t count) const;
  /// The same, but only those on the record's own change.
  std::span<const RecordId> on_change_before(RecordId id, size_t count) const;
  /// `records` are consecutive ones of a series, as `decided_before` gives them.
  uint32_t count_failures(std::span<const RecordId> records) const;
  /// The median time of the series' last passes before the record; 0 if there are too few.
  double usual_duration(RecordId id) const;

  /// True for a cancellation with no clue that came after a round time, and far later than the job's passes end.
  bool timed_out(RecordId id) const;

 private:
  const History& history_;
  const Parameters& parameters_;
  std::vector<std::vector<RecordId>> decided_;
  std::vector<std::vector<RecordId>> by_change_;  ///< the same, ascending by change first
  std::vector<uint32_t> failures_so_far_;         ///< for each record: in its series, up to and including it
  std::vector<uint32_t> decided_so_far_;          ///< for each record: in its own series, before it
};

}  // namespace flakecast::verdict::index
