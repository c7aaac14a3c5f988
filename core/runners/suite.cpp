#include "runners/suite.hpp"

#include <algorithm>
#include <cstring>
#include <flakecast/conventions.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <fstream>

#include "model/secrets.hpp"

namespace flakecast::runners {
namespace {

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "flakecast-XXXXXX";
    if (!mkdtemp(name.data())) throw Error("no temporary folder can be made: {}", std::strerror(errno));
    path = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

std::string describe_ending(int status, const std::filesystem::path& folder) {
  std::string last;
  for (const char* stream : {"stdout", "stderr"}) {
    std::ifstream file(folder / stream);
    for (std::string line; std::getline(file, line);) {
      if (!trim(line).empty() && !line.starts_with(' ')) last = trim(line);
    }
  }
  return fmt::format("the command exited with status {}{}{}", status, last.empty() ? "" : ": ",
                     shorten(model::redact(last), 300));
}

void take_report(const Table& report, RunResult& run) {
  const Record& record = report.record(0);
  const Array<TestId> roster = report.roster(record);
  const Array<float> durations = report.durations(record);
  for (size_t place = 0; place < roster.size(); ++place) {
    const Test& test = report.tests()[roster[place]];
    TestResult result{.name = std::string(report.text(test.name)),
                      .variant = std::string(report.text(test.variant)),
                      .duration_s = durations.empty() ? 0 : durations[place]};
    for (const Result& attempt : report.tries(record, roster[place])) {
      result.outcome = attempt.outcome;
      if (attempt.outcome == outcome::fail && !std::exchange(result.failed_once, true))
        result.message = report.text(attempt.message);
    }
    if (result.outcome != outcome::skipped) run.tests.push_back(std::move(result));
  }
  if (run.order.empty()) {
    for (const TestId test : report.run_order(record)) run.order.emplace_back(report.text(report.tests()[test].name));
  }
  if (is_red(record) && report.text(record.step) == kOutsideTests)
    run.fault = fmt::format("the run failed outside its tests: {}", split(report.text(record.message), '\n').front());
}

}  // namespace

RunResult Suite::run(const Selection& selection, Clock::time_point deadline, Form form) {
  const ScratchFolder scratch;
  const std::filesystem::path& folder = scratch.path;
  const Ending ending = Supervisor::run(
      form == Form::plain ? runner_->prepare_plain(selection, folder) : runner_->prepare(selection, folder), folder,
      deadline);
  RunResult run{.order = runner_->tests_begun(folder), .stopped = ending.stopped};
  const std::filesystem::path report = runner_->report(folder);
  if (ending.stopped || !std::filesystem::exists(report) || std::filesystem::is_empty(report)) {
    run.fault = ending.stopped ? "the command did not end in time"
                               : "no report was written, and " + describe_ending(ending.status, folder);
    if (!run.order.empty()) run.ended_in = run.order.back();
    return run;
  }
  try {
    take_report(read_report_(report).table(), run);
  } catch (const Error& error) {
    run.fault =
        fmt::format("the report cannot be read ({}), and {}", error.what(), describe_ending(ending.status, folder));
  }
  const bool is_explained = ending.status < 128 && std::ranges::count(run.tests, outcome::fail, &TestResult::outcome);
  if (run.fault.empty() && ending.status && !is_explained) run.fault = describe_ending(ending.status, folder);
  return run;
}

}  // namespace flakecast::runners
