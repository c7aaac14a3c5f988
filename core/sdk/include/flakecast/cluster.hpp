#pragma once

#include <algorithm>
#include <vector>

namespace flakecast {

/// Puts each item in the first cluster whose first item it is `related` to, or else in a new one.
/// Give the weightiest items first: they lead, and no chain of slight links can join two causes.
template <class Item, class Related>
std::vector<std::vector<Item>> cluster(std::vector<Item> items, Related related) {
  std::vector<std::vector<Item>> clusters;
  for (Item& item : items) {
    const auto home = std::ranges::find_if(
        clusters, [&](const std::vector<Item>& members) { return related(members.front(), item); });
    (home == clusters.end() ? clusters.emplace_back() : *home).push_back(std::move(item));
  }
  return clusters;
}

}  // namespace flakecast
