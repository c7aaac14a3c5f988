#include <sched.h>

#include <algorithm>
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

}  // namespace flakecast
