// Playwright's JSON reporter.
#include <algorithm>

#include "formats/json.hpp"
#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

std::string playwright_message(const Json& error) {
  for (const char* key : {"message", "value", "stack"}) {
    if (const std::string text = text_at(error, key); !text.empty()) return failure_message(text);
  }
  return {};
}

Try unexpected_try(const Json& result) {
  const Json::array_t& errors = list_at(result, "errors");
  std::string message = playwright_message(errors.empty() ? member(result, "error") : errors.front());
  if (message.empty() && text_at(result, "status") == "passed") message = "Expected to fail, but passed.";
  return {outcome::fail, std::move(message), number_at(result, "duration") / 1000};
}

/// The test's status decides, and not its last result: a test may be meant to fail, and a serial group runs its
/// passed tests again.
std::vector<Try> playwright_tries(const Json& test, const std::string& name, CaseList& cases) {
  const std::string expected = test.contains("expectedStatus") ? text_at(test, "expectedStatus") : "passed";
  std::vector<Try> tries;
  Try pass;
  for (const Json& result : list_at(test, "results")) {
    const std::string status = text_at(result, "status");
    const double seconds = number_at(result, "duration") / 1000;
    cases.note_time(text_at(result, "startTime"), seconds);
    if (status == "interrupted") {
      cases.note_failure("the test run was interrupted");
    } else if (status == expected) {
      pass.seconds = seconds;
    } else if (status != "skipped") {
      tries.push_back(unexpected_try(result));
    }
  }
  const std::string status = text_at(test, "status");
  if (status == "skipped") return {{outcome::skipped}};
  if (status == "expected") return {pass};
  if (status != "unexpected" && status != "flaky") throw unknown_status(name, status);
  if (tries.empty()) tries.push_back({outcome::fail});
  if (status == "flaky") tries.push_back(pass);
  return tries;
}

/// The outermost suite's title is its file.
void read_playwright_suite(const Json& suite, std::string path, CaseList& cases) {
  std::string title = text_at(suite, "title");
  if (path.empty()) std::ranges::replace(title, '\\', '/');
  if (!title.empty()) path = shared_name(path + title) + " › ";
  for (const Json& spec : list_at(suite, "specs")) {
    const std::string name = path + text_at(spec, "title");
    const std::string file = shared_name(text_at(spec, "file"));
    for (const Json& test : list_at(spec, "tests"))
      cases.add({name, text_at(test, "projectName"), file, playwright_tries(test, name, cases)});
  }
  for (const Json& inner : list_at(suite, "suites")) read_playwright_suite(inner, path, cases);
}

}  // namespace

Report read_playwright(std::string_view text) {
  const Json document = parse_document(text);
  CaseList cases;
  for (const Json& error : list_at(document, "errors")) cases.note_failure(playwright_message(error));
  for (const Json& suite : required_list(document, "suites")) read_playwright_suite(suite, "", cases);
  const Json& stats = member(document, "stats");
  cases.note_time(text_at(stats, "startTime"), number_at(stats, "duration") / 1000);
  if (number_at(stats, "unexpected") > 0) cases.note_failed_run();
  return std::move(cases).finish();
}

}  // namespace flakecast::reports
