// Runs some of a command's tests, and reads what came of them.
#pragma once

#include <flakecast/table_builder.hpp>
#include <functional>

#include "runners/runner.hpp"

namespace flakecast::runners {

struct TestResult {
  std::string name{}, variant{};
  Outcome outcome = outcome::pass;  ///< of its last try
  bool failed_once = false;         ///< on any try
  std::string message{};            ///< of its first failed try
  float duration_s = 0;
};

struct RunResult {
  std::vector<TestResult> tests{};  ///< those that passed or failed
  Words order{};                    ///< the tests as they began
  std::string fault{};              ///< what went wrong apart from a test's failing; empty if nothing did
  std::string ended_in{};           ///< the test that was running when it crashed or was stopped
  bool stopped = false;             ///< by the deadline or an interruption
};

/// Gives a table of one record. Throws Error unless all of the report can be read.
using ReportReader = std::function<TableBuilder(const std::filesystem::path& report)>;

class Suite {
 public:
  Suite(std::unique_ptr<Runner> runner, ReportReader read_report)
      : runner_(std::move(runner)), read_report_(std::move(read_report)) {}

  const Runner& runner() const { return *runner_; }

  enum class Form { exact, plain };  ///< `plain` runs the runner's `plain_command`

  /// Throws Error if the command cannot be started.
  RunResult run(const Selection& selection, Clock::time_point deadline, Form form = Form::exact);

 private:
  Supervisor supervisor_;
  std::unique_ptr<Runner> runner_;
  ReportReader read_report_;
};

}  // namespace flakecast::runners
