// Ways to divide work among threads, beside those of flakecast/threads.hpp.
#pragma once

#include <flakecast/threads.hpp>
#include <future>
#include <ranges>

namespace flakecast::model {

/// One of `pieces` equal parts of the numbers from 0 to `count` - 1.
inline auto piece_of(size_t count, size_t pieces, size_t piece) {
  return std::views::iota(count * piece / pieces, count * (piece + 1) / pieces);
}

/// Starts `work` on a thread of its own. With one usable core it is done only when its result is asked for.
template <class Work>
auto start_in_background(Work work) {
  return std::async(usable_cores() > 1 ? std::launch::async : std::launch::deferred, std::move(work));
}

}  // namespace flakecast::model
