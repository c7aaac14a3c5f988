// How a service that must keep running does its pieces of work.
#pragma once

#include <chrono>

#include "engine/task.hpp"

namespace flakecast::serve {

/// Logs what `work` throws, and returns false if it did.
bool attempt(const engine::Settings& settings, const std::function<void()>& work);

void log_diagnostics(const engine::Task& task);

/// `repos` is empty for all.
inline engine::Task task_for(const engine::Engine& shared, const model::Texts& repos) {
  return {shared, shared.rules(), {shared.settings().now, shared.settings().since, repos}};
}

/// Gives `work` a new task, and logs its diagnostics.
void with_task(const engine::Engine& shared, const std::function<void(engine::Task&)>& work);

/// Leaves failing work alone for longer each time: from a second, doubling, to half a minute.
class BackOff {
 public:
  bool is_over() const { return Clock::now() >= until_; }
  void note(bool succeeded);

 private:
  using Clock = std::chrono::steady_clock;

  std::chrono::seconds pause_{};
  Clock::time_point until_;
};

}  // namespace flakecast::serve
