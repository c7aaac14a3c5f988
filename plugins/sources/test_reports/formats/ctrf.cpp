// The Common Test Report Format.
#include <fmt/format.h>

#include "formats/json.hpp"
#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

Try ctrf_try(const Json& entry) {
  const std::string status = text_at(entry, "status");
  const std::optional<Outcome> known = status == "other" ? outcome::skipped : parse_outcome(status);
  if (!known || status.empty()) throw unknown_status(text_at(entry, "name"), status);
  const Outcome stated = *known;
  if (stated != outcome::pass && stated != outcome::fail) return {outcome::skipped};
  const std::string message = text_at(entry, text_at(entry, "message").empty() ? "trace" : "message");
  return {stated, stated == outcome::fail ? failure_message(message) : "", number_at(entry, "duration") / 1000};
}

TestCase ctrf_case(const Json& entry) {
  const std::string name = text_at(entry, "name");
  std::vector<std::string> path;
  for (const Json& suite : member(entry, "suite")) {
    if (suite.is_string() && !name.starts_with(suite.get<std::string>())) path.push_back(suite);
  }
  path.push_back(name);
  TestCase test{fmt::format("{}", fmt::join(path, " > ")), text_at(entry, "browser"), text_at(entry, "filePath")};
  const Try last = ctrf_try(entry);
  const double stated = std::max(number_at(entry, "retries"), member(entry, "flaky") == true ? 1.0 : 0.0);
  const size_t retries = last.outcome == outcome::skipped ? 0 : std::min(stated, kMostRetries);
  for (const Json& attempt : member(entry, "retryAttempts")) {
    if (ctrf_try(attempt).outcome == outcome::fail && (retries == 0 || test.tries.size() < retries))
      test.tries.push_back(ctrf_try(attempt));
  }
  test.tries.resize(std::max(retries, test.tries.size()), {outcome::fail});
  test.tries.push_back(last);
  return test;
}

/// Some producers list each try, with a count of retries that goes up by one.
std::vector<PlacedCase> ctrf_cases(const Json::array_t& entries) {
  std::vector<PlacedCase> cases;
  CaseTally tally;
  std::unordered_map<std::string, size_t> latest;
  for (const Json& entry : entries) {
    TestCase test = ctrf_case(entry);
    tally.add(test);
    const auto [known, is_new] = latest.try_emplace(test.name + '\0' + test.variant + '\0' + test.file);
    if (!is_new) {
      TestCase& earlier = cases[known->second].test;
      if (ends_in_failure(earlier) && test.tries.size() == earlier.tries.size() + 1) {
        earlier.tries.push_back(test.tries.back());
        continue;
      }
    }
    known->second = cases.size();
    std::string file = test.file;
    cases.push_back({std::move(test), std::move(file)});
  }
  return cases;
}

}  // namespace

Report read_ctrf(std::string_view text) {
  const Json document = parse_document(text);
  const Json& results = member(document, "results");
  if (!member(results, "tests").is_array()) throw BadReport(0, "it has no list results.tests");
  std::vector<PlacedCase> listed = ctrf_cases(list_at(results, "tests"));
  for_each_namesake(listed, [](PlacedCase& placed) {
    if (!placed.place.empty()) placed.test.name = fmt::format("{} > {}", placed.place, placed.test.name);
  });
  CaseList cases;
  cases.note_time(text_at(document, "timestamp"));
  cases.note_time(static_cast<Time>(number_at(member(results, "summary"), "stop") / 1000));
  for (PlacedCase& placed : listed) cases.add(std::move(placed.test));
  return std::move(cases).finish();
}

}  // namespace flakecast::reports
