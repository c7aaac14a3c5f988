#pragma once

#include <flakecast/queries.hpp>
#include <map>
#include <span>

namespace flakecast::dashboard {

/// Finds runs by their age, their id and their lane.
class RunIndex {
 public:
  explicit RunIndex(const History& history);

  std::span<const uint32_t> newest_first() const { return newest_first_; }
  /// One for each repository that has the id.
  std::vector<uint32_t> with_id(std::string_view id) const;
  /// The newest run of the same workflow on the same change. kNone if that is this one, or it is not on a change.
  uint32_t newer_than(uint32_t run) const;

 private:
  RecordId first_of(uint32_t run) const { return history_.records_of(history_.runs()[run]).front(); }

  History history_;
  std::vector<uint32_t> newest_first_;
  std::multimap<Name, uint32_t> by_id_;
  std::map<Lane, uint32_t> newest_in_lane_;
};

}  // namespace flakecast::dashboard
