#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace flakecast::serve {

/// Lets a few threads work at a time, in the order in which they came.
class Turns {
 public:
  explicit Turns(unsigned at_once) : admitted_(at_once) {}

  /// Waits for a turn, which lasts as long as the result.
  [[nodiscard]] std::shared_ptr<void> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this, ticket = tickets_++] { return ticket < admitted_; });
    lock.unlock();
    return {nullptr, [this](void*) {
              const std::scoped_lock ending(mutex_);
              ++admitted_;
              changed_.notify_all();
            }};
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t tickets_ = 0;
  uint64_t admitted_;
};

}  // namespace flakecast::serve
