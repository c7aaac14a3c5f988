#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <flakecast/history.hpp>
#include <span>
#include <string>
#include <vector>

namespace flakecast::model {

/// A clue, and who gave it.
struct GivenClue : Clue {
  std::string source{};  ///< a rule's id or a plugin's name
  bool from_plugin = false;
};

/// By red. Whatever adds to them ends with `sort_clues`.
using Clues = tsl::robin_map<RecordId, std::vector<GivenClue>>;

/// The clues about the whole job come first, and then those of each test.
inline int64_t rank_of(const Clue& clue) { return clue.test == kNone ? -1 : int64_t{clue.test}; }

inline void sort_clues(Clues& clues) {
  for (auto red = clues.begin(); red != clues.end(); ++red) {
    if (!std::ranges::is_sorted(red.value(), {}, rank_of)) std::ranges::stable_sort(red.value(), {}, rank_of);
  }
}

/// Of a red's sorted clues, those about one test, or with kNone those about the whole job.
inline std::span<const GivenClue> clues_about(std::span<const GivenClue> clues, TestId test) {
  return std::ranges::equal_range(clues, rank_of({.test = test}), {}, rank_of);
}

}  // namespace flakecast::model
