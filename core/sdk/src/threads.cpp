#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <flakecast/threads.hpp>
#include <future>
#include <vector>

namespace flakecast {

unsigned usable_cores() {
  constexpr long kMost = 256;
  if (const char* given = std::getenv("FLAKECAST_THREADS"); given && *given)
    return std::clamp(std::strtol(given, nullptr, 10), 1L, kMost);
  cpu_set_t cores{};
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void on_threads(unsigned count, const std::function<void(unsigned)>& work) {
  std::vector<std::future<void>> others;
  for (unsigned index = 1; index < count; ++index) others.push_back(std::async(std::launch::async, work, index));
  if (count > 0) work(0);
  for (std::future<void>& other : others) other.get();
}

void for_each_in_parallel(size_t count, const std::function<void(size_t)>& work) {
  thread_local bool is_one_of_several = false;
  const unsigned threads = is_one_of_several ? 1 : std::min<size_t>(count, usable_cores());
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  on_threads(threads, [&](unsigned /*thread*/) {
    const bool before = is_one_of_several;
    is_one_of_several = before || threads > 1;
    for (size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
    is_one_of_several = before;
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace flakecast
