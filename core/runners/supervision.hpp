// Runs test programs so that no process outlives them. The SDK's `run_program` will not do: a test may leave a
// server behind that holds its output open, and what a test printed is needed most when it had to be killed.
#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>

#include "runners/words.hpp"

namespace flakecast::runners {

using Clock = std::chrono::steady_clock;

struct Launch {
  Words command;
  Words environment{};  ///< NAME=value, on top of this process's own
};

struct Ending {
  int status = 0;        ///< the exit status, or 128 plus the signal
  bool stopped = false;  ///< by the deadline or an interruption
};

/// While it lives, SIGINT, SIGTERM and SIGHUP stop the running program. This process ends by that signal when the
/// supervisor does. There may be one at a time.
class Supervisor {
 public:
  Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  static bool is_interrupted();

  /// Writes the files `stdout` and `stderr` in the folder. When it returns, every process that the program started
  /// has ended, even one in a session of its own. The program does not get FLAKECAST_TOKEN.
  /// Throws Error if it cannot be started.
  static Ending run(const Launch& launch, const std::filesystem::path& folder, Clock::time_point deadline);

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, kSignals.size()> former_{};
};

}  // namespace flakecast::runners
