#pragma once

#include <flakecast/plugin.hpp>
#include <flakecast/process.hpp>

namespace flakecast::exec {

/// The user's program, as the options of any exec plugin describe it.
class Command {
 public:
  /// The options that say what to run, followed by `own`.
  static std::vector<Option> options(std::vector<Option> own);

  explicit Command(const Options& options);

  /// The program alone, since its arguments may be secret.
  const std::string& name() const { return program_.command.front(); }

  /// `variables` are NAME=value. Throws Error if the program cannot be started, passes a limit or is cancelled.
  ProgramResult run(std::string_view input, const std::vector<std::string>& variables, const Host& host) const;
  /// Its standard output. Also throws Error unless its status is 0.
  std::string output(std::string_view input, const std::vector<std::string>& variables, const Host& host) const;

 private:
  Program program_;
};

/// NAME=value, with an empty value for an unknown time.
std::string time_variable(std::string_view name, Time time);

/// The last line that is not blank; a part of `text`.
std::string_view last_line(std::string_view text);

}  // namespace flakecast::exec
