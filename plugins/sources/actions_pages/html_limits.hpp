// Gumbo has no limits of its own, and a small page can cost it any amount of time and memory.
#pragma once

#include <gumbo.h>

#include <chrono>
#include <memory_resource>
#include <string_view>

namespace flakecast::pages {

/// Holds the memory of one parsed page, and frees it all at once.
class LimitedParser {
 public:
  /// Throws Error, which names the limit. The result lives as long as this and `html` do.
  const GumboOutput* parse(std::string_view html);

 private:
  void* allocate(size_t size);
  void deallocate(void* memory);

  std::pmr::unsynchronized_pool_resource pool_;
  size_t bytes_ = 0;
  size_t allocations_ = 0;
  std::chrono::nanoseconds deadline_{};  ///< in the thread's processor time
};

}  // namespace flakecast::pages
