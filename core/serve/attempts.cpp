#include "serve/attempts.hpp"

#include <spdlog/spdlog.h>

#include <flakecast/text.hpp>

namespace flakecast {

bool attempt(const Settings& settings, const std::function<void()>& work) try {
  work();
  return true;
} catch (const std::exception& error) {
  spdlog::log(*settings.stop ? spdlog::level::info : spdlog::level::err, "{}", printable(error.what()));
  return false;
}

void log_diagnostics(const Engine& engine) {
  for (const Problem& note : engine.diagnostics().notes) spdlog::warn("{}", printable(to_string(note)));
  for (const Problem& problem : engine.diagnostics().problems) spdlog::error("{}", printable(to_string(problem)));
}

void with_engine(const Settings& settings, const std::function<void(Engine&)>& work) {
  Engine engine(settings);
  work(engine);
  log_diagnostics(engine);
}

void BackOff::note(bool succeeded) {
  using namespace std::chrono_literals;
  pause_ = succeeded ? 0s : std::clamp(2 * pause_, 1s, 30s);
  until_ = Clock::now() + pause_;
}

}  // namespace flakecast
