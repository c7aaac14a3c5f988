// `go test -json` and CTRF.
#include <fmt/format.h>

#include <flakecast/text.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

using nlohmann::json;

/// Discarded if it is no JSON.
json parse_json(std::string_view text, uint64_t line) {
  const auto check_depth = [line](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    if (static_cast<size_t>(depth) > kDeepestNesting)
      throw BadReport(line, fmt::format("it is nested deeper than the limit of {}", kDeepestNesting));
    return true;
  };
  return json::parse(text, check_depth, false);
}

const json& member(const json& object, const char* key) {
  static const json absent;
  return object.contains(key) ? object[key] : absent;
}

std::string text_at(const json& object, const char* key) {
  const json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

double number_at(const json& object, const char* key) {
  const json& value = member(object, key);
  return value.is_number() ? std::clamp(value.get<double>(), 0.0, 1e14) : 0;
}

class GoEvents {
 public:
  void add(const json& event) {
    const std::string package = text_at(event, "Package");
    const std::string test = text_at(event, "Test");
    const std::string action = text_at(event, "Action");
    if (package.empty()) return;
    std::map<std::string, std::string>& running = packages_[package].running;
    if (action == "run" || (action == "output" && (test.empty() || running.contains(test)))) {
      std::string& output = running[test];
      if (output.size() < kMostOutput) output += text_at(event, "Output");
    }
    if (action != "pass" && action != "fail" && action != "skip") return;
    cases_.note_time(text_at(event, "Time"));
    test.empty() ? end_package(package, action == "fail")
                 : end_test(package, test, *parse_outcome(action), number_at(event, "Elapsed"));
  }

  Report finish() && {
    if (!packages_.empty())
      throw BadReport(0, fmt::format("the report is cut short: package {} never ends", packages_.begin()->first));
    Report report = std::move(cases_).finish(Repeats::as_written);
    report.failed = !failed_packages_.empty();
    return report;
  }

 private:
  static constexpr size_t kMostOutput = 8192;

  struct Package {
    std::map<std::string, std::string> running;  ///< each test's output; the package's own is under ""
    bool has_failure = false;
  };

  void end_test(const std::string& package, const std::string& test, Outcome result, double seconds) {
    Package& state = packages_[package];
    state.has_failure |= result == outcome::fail;
    cases_.add({.name = fmt::format("{}.{}", package, test.empty() ? "TestMain" : test),
                .tries = {{result, result == outcome::fail ? go_failure_message(state.running[test]) : "", seconds}}});
    state.running.erase(test);
  }

  /// A panic or a time-out ends the package with tests still running, and a build failure before any has begun.
  void end_package(const std::string& package, bool failed) {
    Package& state = packages_[package];
    while (failed && !state.running.empty() && !state.running.rbegin()->first.empty()) {
      end_test(package, std::string(state.running.rbegin()->first), outcome::fail, 0);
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
  std::set<std::string> failed_packages_;  ///< in their last run
  CaseList cases_;
};

Try ctrf_try(const json& entry) {
  const std::string status = text_at(entry, "status");
  const std::optional<Outcome> known = status == "other" ? outcome::skipped : parse_outcome(status);
  if (!known)
    throw BadReport(0, fmt::format(R"(the test "{}" has the unknown status "{}")", text_at(entry, "name"), status));
  const Outcome stated = *known;
  if (stated != outcome::pass && stated != outcome::fail) return {outcome::skipped};
  const std::string message = text_at(entry, text_at(entry, "message").empty() ? "trace" : "message");
  return {stated, stated == outcome::fail ? failure_message(message) : "", number_at(entry, "duration") / 1000};
}

TestCase ctrf_case(const json& entry) {
  std::vector<std::string> path;
  for (const json& suite : member(entry, "suite")) {
    if (suite.is_string() && !text_at(entry, "name").starts_with(suite.get<std::string>())) path.push_back(suite);
  }
  path.push_back(text_at(entry, "name"));
  TestCase test{fmt::format("{}", fmt::join(path, " > ")), text_at(entry, "browser"), text_at(entry, "filePath")};
  const Try last = ctrf_try(entry);
  constexpr double kMostRetries = 100;
  const double stated = std::max(number_at(entry, "retries"), member(entry, "flaky") == true ? 1.0 : 0.0);
  const size_t retries = last.outcome == outcome::skipped ? 0 : std::min(stated, kMostRetries);
  for (const json& attempt : member(entry, "retryAttempts")) {
    if (ctrf_try(attempt).outcome == outcome::fail && (retries == 0 || test.tries.size() < retries))
      test.tries.push_back(ctrf_try(attempt));
  }
  test.tries.resize(std::max(retries, test.tries.size()), {outcome::fail});
  test.tries.push_back(last);
  return test;
}

}  // namespace

Report read_go_test(std::string_view text) {
  GoEvents events;
  uint64_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (!line.starts_with('{')) continue;  // the compiler's output is mixed in
    const json event = parse_json(line, number);
    if (event.is_discarded()) throw BadReport(number, "the report is cut short or damaged: this line is no JSON");
    events.add(event);
  }
  return std::move(events).finish();
}

Report read_ctrf(std::string_view text) {
  const json document = parse_json(text, 0);
  if (document.is_discarded()) throw BadReport(0, "the report is cut short or damaged: it is no JSON");
  const json& results = member(document, "results");
  if (!member(results, "tests").is_array()) throw BadReport(0, "it has no list results.tests");
  CaseList cases;
  cases.note_time(text_at(document, "timestamp"));
  cases.note_time(static_cast<Time>(number_at(member(results, "summary"), "stop") / 1000));
  for (const json& entry : results["tests"]) cases.add(ctrf_case(entry));
  return std::move(cases).finish(Repeats::retries);
}

}  // namespace flakecast::reports
