// The JSON of Jest, and of Vitest, which has its shape.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "formats/json.hpp"
#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

/// Paths are absolute, and the report does not name the project's root. What is kept must not depend on the
/// machine, nor on which other files ran.
std::string path_in_project(std::string path) {
  static const RE2 absolute(R"(^(?:[A-Za-z]:)?/)", RE2::Latin1);
  static const RE2 in_checkout(R"((?:/home/runner/work|/Users/runner/work|/__w|.*/_work|[A-Z]:/a)/[^/]+/[^/]+/(.+))",
                               RE2::Latin1);
  static const RE2 in_usual_folder(
      R"((?:/(?:usr|home/[^/]+|Users/[^/]+)/src)?.*?/((?:src|tests?|__tests__|specs?|e2e|packages|apps)/.+))",
      RE2::Latin1);
  std::ranges::replace(path, '\\', '/');
  if (!RE2::PartialMatch(path, absolute)) return path;
  std::string inner;
  if (RE2::FullMatch(path, in_checkout, &inner) || RE2::FullMatch(path, in_usual_folder, &inner)) return inner;
  return path.substr(path.rfind('/') + 1);
}

std::vector<Try> failures_in(const Json::array_t& messages) {
  std::vector<Try> tries;
  tries.reserve(messages.size());
  for (const Json& message : messages)
    tries.push_back({outcome::fail,
                     failure_message(message.is_string() ? message.get<std::string>() : text_at(message, "message"))});
  return tries;
}

/// Jest counts a test's tries. Vitest does not, but keeps the errors of a test that passed in the end.
std::vector<Try> jest_tries(const Json& test, bool is_vitest) {
  const std::string status = text_at(test, "status");
  if (status == "pending" || status == "skipped" || status == "todo" || status == "disabled")
    return {{outcome::skipped}};
  if (status != "passed" && status != "failed") throw unknown_status(text_at(test, "title"), status);
  const std::vector<Try> errors = failures_in(list_at(test, "failureMessages"));
  std::vector<Try> tries = is_vitest && status == "passed" ? errors : failures_in(list_at(test, "retryReasons"));
  if (const double count = number_at(test, "invocations"); count >= 1)
    tries.resize(static_cast<size_t>(std::min(count - 1, kMostRetries)), {outcome::fail});
  tries.push_back({status == "passed" ? outcome::pass : outcome::fail, errors.empty() ? "" : errors.front().message,
                   number_at(test, "duration") / 1000});
  return tries;
}

std::string jest_name(const Json& test, const std::string& file, bool is_vitest) {
  std::vector<std::string> titles;
  if (is_vitest) titles.push_back(file);
  for (const Json& title : list_at(test, "ancestorTitles")) {
    if (title.is_string()) titles.push_back(title);
  }
  titles.push_back(text_at(test, "title"));
  std::erase(titles, "");
  return fmt::format("{}", fmt::join(titles, is_vitest ? " > " : " "));
}

/// Jest's message for a file repeats the failures of its tests, and has a heading above one of the file's own.
void read_file_failure(const Json& file, const std::string& path, bool is_vitest, CaseList& cases) {
  if (text_at(file, "status") != "failed") return;
  constexpr std::string_view kHeading = "Test suite failed to run";
  const std::string message = text_at(file, "message");
  const size_t heading = message.find(kHeading);
  const auto failed = [](const Json& test) { return text_at(test, "status") == "failed"; };
  if (heading != std::string::npos) {
    cases.note_failure(fmt::format("{}: {}", path, failure_message(message.substr(heading + kHeading.size()))));
  } else if ((is_vitest && !message.empty()) || std::ranges::none_of(list_at(file, "assertionResults"), failed)) {
    cases.note_failure(fmt::format("{}: {}", path, message.empty() ? "the file failed outside its tests" : message));
  }
}

}  // namespace

Report read_jest(std::string_view text) {
  const Json document = parse_document(text);
  const bool is_vitest = !document.contains("wasInterrupted") && !document.contains("numRuntimeErrorTestSuites");
  CaseList cases;
  CaseTally tally;
  std::vector<PlacedCase> listed;
  for (const Json& file : required_list(document, "testResults")) {
    const std::string path = shared_name(path_in_project(text_at(file, "name")));
    for (const Json& test : required_list(file, "assertionResults")) {
      listed.push_back({{jest_name(test, path, is_vitest), "", path, jest_tries(test, is_vitest)}, path});
      tally.add(listed.back().test);
    }
    read_file_failure(file, path, is_vitest, cases);
    cases.note_time(static_cast<Time>(number_at(file, "endTime") / 1000));
  }
  for_each_namesake(listed, [](PlacedCase& placed) { placed.test.name.insert(0, placed.place + " / "); });
  for (PlacedCase& placed : listed) cases.add(std::move(placed.test));
  cases.note_time(static_cast<Time>(number_at(document, "startTime") / 1000));
  if (member(document, "wasInterrupted") == true) cases.note_failure("the test run was interrupted");
  if (member(document, "success") == false) cases.note_failed_run();
  return std::move(cases).finish();
}

}  // namespace flakecast::reports
