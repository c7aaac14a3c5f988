// Takes one repository's history out of that of several.
#pragma once

#include <span>

#include "history/relations.hpp"

namespace flakecast::history {

/// The records of each repository, ascending. The repository with the most comes first.
std::vector<std::vector<RecordId>> records_by_repository(const Table& table);

/// The history of one repository, as if there were no other. Its records and their groups are numbered anew; names,
/// tests and results keep the numbers that they have in the whole. It has no verdicts.
class RepositoryHistory {
 public:
  /// `records` are all those of one repository. Both arguments must outlive this.
  RepositoryHistory(const History& whole, std::span<const RecordId> records);
  RepositoryHistory(const RepositoryHistory&) = delete;
  RepositoryHistory& operator=(const RepositoryHistory&) = delete;

  const History& history() const { return history_; }
  const History& whole() const { return whole_; }
  RecordId id_in_whole(RecordId id) const { return ids_[id]; }

 private:
  const History& whole_;
  std::span<const RecordId> ids_;
  std::vector<Record> records_;
  Relations relations_;
  History history_;
};

}  // namespace flakecast::history
