#pragma once

#include <map>
#include <span>

#include "verdict/index/red.hpp"

namespace flakecast::verdict::index {

/// The reds of each run and revision, and the runs that could replace each other.
class RunIndex {
 public:
  /// When a run was created, and its first record.
  using Creation = std::pair<Time, RecordId>;

  RunIndex(const History& history, const Parameters& parameters);

  /// Those of the record's run, or of its revision, ascending. Of very many, only those nearest to it.
  std::span<const RecordId> reds_of_run(RecordId id) const { return nearest(reds_of_run_[history_.links(id).run], id); }
  std::span<const RecordId> reds_of_revision(RecordId id) const {
    return nearest(reds_of_revision_[history_.links(id).revision], id);
  }
  /// Those of the record's lane, ascending.
  std::span<const Creation> runs_of_lane(RecordId id) const;

 private:
  std::span<const RecordId> nearest(std::span<const RecordId> reds, RecordId id) const;

  const History& history_;
  size_t each_side_;
  std::vector<std::vector<RecordId>> reds_of_run_, reds_of_revision_;
  std::map<Lane, std::vector<Creation>> runs_of_lane_;
};

}  // namespace flakecast::verdict::index
