// `go test -json`.
#include <re2/re2.h>

#include <flakecast/text.hpp>
#include <map>
#include <set>

#include "formats/json.hpp"
#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

class GoEvents {
 public:
  void add(const Json& event) {
    const std::string package = text_at(event, "Package");
    const std::string test = text_at(event, "Test");
    const std::string action = text_at(event, "Action");
    if (action == "build-output") add_build_output(text_at(event, "ImportPath"), text_at(event, "Output"));
    if (action == "build-fail") failed_builds_.insert(text_at(event, "ImportPath"));
    if (package.empty()) return;
    Package& state = packages_[package];
    if (action == "run") state.running[state.last_begun = test] = {};
    if (action == "output" && (test.empty() || state.running.contains(test)))
      append(state.running[test].output, text_at(event, "Output"));
    if ((action == "pause" || action == "cont") && state.running.contains(test))
      state.running[test].is_paused = action == "pause";
    if (action != "pass" && action != "fail" && action != "skip") return;
    cases_.note_time(text_at(event, "Time"));
    if (test.empty()) {
      end_package(package, action == "fail", text_at(event, "FailedBuild"));
    } else {
      end_test(package, test, *parse_outcome(action), number_at(event, "Elapsed"));
    }
  }

  /// Before Go 1.24, the compiler's output and the end of a package that was not built are plain text.
  void add_plain(std::string_view line) {
    static const RE2 heading(R"(# (\S+).*)", RE2::Latin1);
    static const RE2 not_built(R"(FAIL\s+(\S+) \[(?:build|setup) failed\])", RE2::Latin1);
    if (std::string package; RE2::FullMatch(line, not_built, &package)) {
      append(packages_[package].running[""].output, std::string(line));
      end_package(package, true, "");
    } else if (!RE2::FullMatch(line, heading, &compiling_) && !compiling_.empty()) {
      add_build_output(compiling_, fmt::format("{}\n", line));
    }
  }

  Report finish() && {
    if (!packages_.empty())
      throw BadReport(0, fmt::format("the report is cut short: package {} never ends", packages_.begin()->first));
    for (const std::string& build : failed_builds_)
      cases_.note_failure(builds_[build].empty() ? fmt::format("{} [build failed]", build) : builds_[build]);
    Report report = std::move(cases_).finish();
    report.failed |= !failed_packages_.empty();
    return report;
  }

 private:
  struct Running {
    std::string output;
    bool is_paused = false;
  };

  struct Package {
    std::map<std::string, Running> running;  ///< the package's own output is under ""
    std::string last_begun;
    bool has_failure = false;
  };

  static void append(std::string& output, const std::string& more) {
    constexpr size_t kMostOutput = 8192;
    if (output.size() < kMostOutput) output += more;
  }

  void add_build_output(const std::string& build, const std::string& line) {
    if (!line.starts_with("# ")) append(builds_[build], line);
  }

  void end_test(const std::string& package, const std::string& test, Outcome result, double seconds) {
    Package& state = packages_[package];
    state.has_failure |= result == outcome::fail;
    const std::string message = result == outcome::fail ? go_failure_message(state.running[test].output) : "";
    cases_.add({.name = fmt::format("{}.{}", package, test.empty() ? "TestMain" : test),
                .tries = {{result, message, seconds}}},
               Repeats::as_written);
    state.running.erase(test);
  }

  /// The tests that a package has left without an end. A benchmark that passes never has one, and they run one at
  /// a time. A test that waited for its turn is not to blame for a panic or a time-out.
  static std::vector<std::pair<std::string, Outcome>> unended_tests(const Package& state, bool failed) {
    const auto last = state.running.find(state.last_begun);
    const bool last_was_cut =
        failed && last != state.running.end() && last->second.output.find(" ns/op") == std::string::npos;
    std::vector<std::pair<std::string, Outcome>> tests;
    for (const auto& [test, running] : state.running) {
      if (test.starts_with("Benchmark")) {
        const bool was_cut = last_was_cut && (state.last_begun + '/').starts_with(test + '/');
        tests.emplace_back(test, was_cut ? outcome::fail : outcome::pass);
      } else if (failed && !test.empty()) {
        tests.emplace_back(test, running.is_paused ? outcome::skipped : outcome::fail);
      }
    }
    return tests;
  }

  void end_package(const std::string& package, bool failed, std::string failed_build) {
    static const RE2 not_built(R"(\[(?:build|setup) failed\])", RE2::Latin1);
    Package& state = packages_[package];
    // Before Go 1.24 no event names what did not compile, which may be a package that this one imports.
    if (failed && failed_build.empty() && RE2::PartialMatch(state.running[""].output, not_built))
      failed_build = builds_.contains(package) || compiling_.empty() ? package : compiling_;
    for (const auto& [test, result] : unended_tests(state, failed)) end_test(package, test, result, 0);
    if (!failed_build.empty()) {
      failed_builds_.insert(failed_build);
      state.running[""].output.insert(0, builds_[failed_build]);
    }
    if (failed && !state.has_failure) end_test(package, "", outcome::fail, 0);
    packages_.erase(package);
    if (failed) {
      failed_packages_.insert(package);
    } else {
      failed_packages_.erase(package);
    }
  }

  std::map<std::string, Package> packages_;
  std::set<std::string> failed_packages_;      ///< in their last run
  std::map<std::string, std::string> builds_;  ///< the compiler's output, by import path
  std::set<std::string> failed_builds_;
  std::string compiling_;  ///< what plain output is about
  CaseList cases_;
};

}  // namespace

Report read_go_test(std::string_view text) {
  GoEvents events;
  for_each_line(text, [&](std::string_view line, uint64_t number) {
    if (line.starts_with('{')) {
      events.add(parse_json(line, number));
    } else {
      events.add_plain(trim(line));
    }
  });
  return std::move(events).finish();
}

}  // namespace flakecast::reports
