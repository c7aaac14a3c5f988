#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace flakecast {

struct Program {
  std::vector<std::string> command;        ///< a program, looked up in PATH, and its arguments. No shell reads them
  std::string_view input{};                ///< for its standard input
  std::vector<std::string> environment{};  ///< NAME=value, on top of this process's own
  std::string directory{};                 ///< where it runs; empty for this process's own
  int64_t timeout_s = 60;
  size_t max_output_bytes = size_t{1} << 30;
  std::function<bool()> cancelled{};
};

struct ProgramResult {
  int status = 0;  ///< its exit status, or 128 plus the signal that ended it
  std::string output{};
  std::string errors{};  ///< the end of its standard error

  /// "exited with status 1: " and the last line of `errors`.
  std::string describe_failure() const;
};

/// Runs a program to its end. Throws Error if it cannot be started, passes a limit or is cancelled; it and its
/// children are then killed. The message names the program, but none of its arguments, which may be secret.
ProgramResult run_program(const Program& program);

}  // namespace flakecast
