#pragma once

#include <functional>

namespace flakecast {

/// FLAKECAST_THREADS, or else the cores that this process may run on. At least 1.
unsigned usable_cores();

/// Calls `work` with 0 to `count` - 1, each on a thread of its own, and waits for them all.
/// Throws what the first of them threw, in that order.
void on_threads(unsigned count, const std::function<void(unsigned)>& work);

/// Calls `work` with 0 to `count` - 1, taken in that order by as many threads as there are usable cores. Inside such a
/// call that already uses several threads, it starts no more. Throws what the first of the calls threw, in that order.
void for_each_in_parallel(size_t count, const std::function<void(size_t)>& work);

}  // namespace flakecast
