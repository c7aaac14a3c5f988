// How a service that must keep running does its pieces of work.
#pragma once

#include <chrono>

#include "engine/engine.hpp"

namespace flakecast {

/// Logs what `work` throws, and returns false if it did.
bool attempt(const Settings& settings, const std::function<void()>& work);

void log_diagnostics(const Engine& engine);

/// Gives `work` a new engine, which reads the rules and the secrets afresh, and logs its diagnostics.
void with_engine(const Settings& settings, const std::function<void(Engine&)>& work);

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

}  // namespace flakecast
