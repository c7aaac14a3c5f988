#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <boost/container_hash/hash.hpp>
#include <flakecast/record.hpp>

namespace flakecast::history {

/// Gives each distinct key a number, counting from 0 in the order in which they come.
template <size_t N>
class Numbering {
 public:
  using Key = std::array<uint32_t, N>;

  /// The key's number, and whether the key is new.
  std::pair<uint32_t, bool> number(const Key& key) {
    const auto [entry, added] = numbers_.try_emplace(key, numbers_.size());
    return {entry->second, added};
  }

  /// kNone if the key has not come.
  uint32_t find(const Key& key) const {
    const auto entry = numbers_.find(key);
    return entry == numbers_.end() ? kNone : entry->second;
  }

  size_t size() const { return numbers_.size(); }

 private:
  tsl::robin_map<Key, uint32_t, boost::hash<Key>> numbers_;
};

}  // namespace flakecast::history
