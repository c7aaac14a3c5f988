#pragma once

#include <iosfwd>
#include <optional>

#include "cli/command.hpp"
#include "cli/progress_line.hpp"
#include "engine/task.hpp"
#include "report/page.hpp"

namespace flakecast::cli {

/// One run of one command: its task, its output, and how it ends.
class Invocation {
 public:
  explicit Invocation(const Arguments& arguments) : arguments_(arguments) {}

  /// Runs the command, logs whatever went wrong, and works out the exit status.
  ExitStatus run(const CommandLine::Action& action);

  engine::Task& task() { return *task_; }
  /// True if the config or the command line adds rules to the shipped ones.
  bool has_own_rules() const { return has_own_rules_; }
  /// Empty unless --server is given.
  const std::string& server() const { return arguments_.server; }
  Format format() const { return arguments_.format; }

  /// Standard output. Asking for it ends the progress line.
  std::ostream& out();

  /// Standard output as text or Markdown, whichever was asked for.
  std::unique_ptr<report::Page> page();

  /// Of standard output.
  static report::TerminalStyle style();

  /// Says that the output lists the problems and notes, so that a terminal need not show them twice.
  void diagnostics_are_in_output() { diagnostics_in_output_ = true; }

 private:
  void log_diagnostics();

  const Arguments& arguments_;
  ProgressLine progress_;
  std::optional<engine::Engine> engine_;
  std::optional<engine::Task> task_;
  bool has_own_rules_ = false;
  bool diagnostics_in_output_ = false;
};

}  // namespace flakecast::cli
