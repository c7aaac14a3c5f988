// Bazel's build events, from --build_event_json_file. A target is one test.
#include <algorithm>
#include <flakecast/json_objects.hpp>
#include <map>

#include "formats/json.hpp"
#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

/// "cart/total" for //cart:total, as in the test.xml that Bazel writes for a target.
std::string name_of_target(std::string label) {
  label.erase(0, label.find_first_not_of("@/:"));
  std::ranges::replace(label, ':', '/');
  return label;
}

/// Bazel leaves out a field that has its default, which for a status is NO_STATUS.
Try bazel_try(const std::string& label, const std::string& status) {
  if (status == "PASSED" || status == "FLAKY") return {};
  if (status == "FAILED") return {outcome::fail};
  if (status == "TIMEOUT" || status == "REMOTE_FAILURE") return {outcome::fail, status};
  if (status.empty() || status == "NO_STATUS" || status == "INCOMPLETE" || status == "FAILED_TO_BUILD" ||
      status == "TOOL_HALTED_BEFORE_TESTING")
    return {outcome::skipped};
  throw unknown_status(label, status);
}

class BuildEvents {
 public:
  void add(const Json& event) {
    const Json& id = member(event, "id");
    if (event.contains("testResult")) add_attempt(member(id, "testResult"), member(event, "testResult"));
    if (event.contains("testSummary"))
      target(member(id, "testSummary")).summary = text_at(member(event, "testSummary"), "overallStatus");
    if (event.contains("configuration"))
      mnemonics_[text_at(member(id, "configuration"), "id")] =
          shared_name(text_at(member(event, "configuration"), "mnemonic"));
    if (event.contains("finished")) finished_ = member(event, "finished");
    for (const char* kind : {"action", "completed", "finished"})
      note_cause(text_at(member(member(event, kind), "failureDetail"), "message"));
    if (const Json& aborted = member(event, "aborted"); text_at(aborted, "reason") != "SKIPPED")
      note_cause(text_at(aborted, "description"));
  }

  Report finish() && {
    if (finished_.is_null()) throw BadReport(0, "the report is cut short: the build never finishes");
    std::vector<PlacedCase> listed;
    listed.reserve(targets_.size());
    for (const auto& [key, state] : targets_) {
      const auto& [label, configuration] = key;
      if (state.summary == "FAILED_TO_BUILD") cases_.note_failure(cause_.empty() ? label + " failed to build" : cause_);
      listed.push_back(
          {{.name = name_of_target(label), .tries = tries_of_target(label, state)}, mnemonics_[configuration]});
    }
    for_each_namesake(listed, [](PlacedCase& placed) { placed.test.variant = placed.place; });
    for (PlacedCase& placed : listed) cases_.add(std::move(placed.test));
    cases_.note_time(static_cast<Time>(number_at(finished_, "finishTimeMillis") / 1000));
    cases_.note_time(text_at(finished_, "finishTime"));
    read_exit_code();
    return std::move(cases_).finish();
  }

 private:
  struct Target {
    std::map<std::pair<double, double>, std::map<double, Try>> attempts;  ///< by run and shard, then by number
    std::string summary;
  };

  Target& target(const Json& id) {
    return targets_[{text_at(id, "label"), text_at(member(id, "configuration"), "id")}];
  }

  void add_attempt(const Json& id, const Json& result) {
    Try attempt = bazel_try(text_at(id, "label"), text_at(result, "status"));
    if (const std::string details = text_at(result, "statusDetails"); !details.empty())
      attempt.message = failure_message(details);
    attempt.seconds =
        std::max(number_at(result, "testAttemptDuration"), number_at(result, "testAttemptDurationMillis") / 1000);
    target(id).attempts[{number_at(id, "run"), number_at(id, "shard")}][number_at(id, "attempt")] = std::move(attempt);
  }

  /// The tries of the worst shard or run, ending as the summary says.
  static std::vector<Try> tries_of_target(const std::string& label, const Target& state) {
    const Try summary = bazel_try(label, state.summary);
    CaseList shards;
    for (const auto& [shard, attempts] : state.attempts) {
      TestCase test;
      test.tries.reserve(attempts.size());
      for (const auto& [number, attempt] : attempts) test.tries.push_back(attempt);
      shards.add(std::move(test));
    }
    const Report worst = std::move(shards).finish();
    std::vector<Try> tries = worst.tests.empty() ? std::vector{summary} : worst.tests.front().tries;
    if (state.summary == "FLAKY") {
      std::erase_if(tries, [](const Try& attempt) { return attempt.outcome == outcome::skipped; });
      if (tries.empty() || tries.front().outcome != outcome::fail) tries.insert(tries.begin(), {outcome::fail});
      if (tries.back().outcome != outcome::pass) tries.emplace_back();
    } else if (summary.outcome == outcome::fail && tries.back().outcome != outcome::fail) {
      tries = {summary};
    }
    return tries;
  }

  void note_cause(std::string text) {
    if (cause_.empty()) cause_ = std::move(text);
  }

  void read_exit_code() {
    const std::string name = text_at(member(finished_, "exitCode"), "name");
    if (name == "SUCCESS" || (name.empty() && member(finished_, "overallSuccess") == true)) return;
    cases_.note_failed_run();
    if (name != "TESTS_FAILED" && !name.empty())
      cases_.note_failure(cause_.empty() ? fmt::format("Bazel ended with {}", name) : cause_);
  }

  std::map<std::pair<std::string, std::string>, Target> targets_;  ///< by label and configuration
  std::map<std::string, std::string> mnemonics_;                   ///< of configurations
  std::string cause_;                                              ///< the first error that an event gives
  Json finished_ = nullptr;
  CaseList cases_;
};

}  // namespace

Report read_bazel_events(std::string_view text) {
  BuildEvents events;
  JsonSplitter splitter(text);
  for (JsonBlock block; splitter.next(block);) {
    for (const JsonText& object : block.objects) events.add(parse_json(object.text, object.line));
  }
  return std::move(events).finish();
}

}  // namespace flakecast::reports
