#include <algorithm>
#include <charconv>
#include <cmath>
#include <flakecast/colours.hpp>
#include <flakecast/encoding.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <tuple>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

constexpr size_t kMessageLines = 6;
constexpr size_t kMessageBytes = 600;
/// Producers write 1970 or the year 1 for "unknown".
constexpr Time kEarliestTime = 20 * 365 * kDay;

bool is_failure(const Try& attempt) { return attempt.outcome == outcome::fail; }

auto gravity(const TestCase& test) {
  return std::tuple(is_failure(test.tries.back()), test.tries.size(), test.tries.back().outcome == outcome::pass);
}

/// TestNG reports a try that it will repeat as a skip, with the failure's message.
void mark_skips_that_failed(std::vector<Try>& tries) {
  const auto is_early_try = [](const Try& attempt) {
    return attempt.outcome == outcome::skipped && !attempt.message.empty();
  };
  const std::span<Try> early(tries.data(), tries.size() - 1);
  if (tries.back().outcome == outcome::skipped || !std::ranges::all_of(early, is_early_try)) return;
  for (Try& attempt : early) attempt.outcome = outcome::fail;
}

/// The tries that the cases of one name stand for; empty if they are no tries of one test.
std::vector<Try> as_tries(const std::vector<TestCase>& cases, Repeats repeats) {
  std::vector<Try> tries;
  if (repeats == Repeats::namesakes) return tries;
  for (const TestCase& test : cases) tries.insert(tries.end(), test.tries.begin(), test.tries.end());
  if (repeats == Repeats::as_written) return tries;
  mark_skips_that_failed(tries);
  std::erase_if(tries, [](const Try& attempt) { return attempt.outcome == outcome::skipped; });
  const auto pass = std::ranges::find_if_not(tries, is_failure);
  if (pass == tries.end()) return tries;
  // Nobody retries a pass.
  if (repeats == Repeats::one_test ? pass + 1 != tries.end() : std::any_of(pass, tries.end(), is_failure)) return {};
  tries.erase(pass + 1, tries.end());
  return tries;
}

TestCase one_test_of(std::vector<TestCase> cases, Repeats repeats) {
  std::vector<Try> tries = as_tries(cases, repeats);
  TestCase worst = std::move(*std::ranges::max_element(cases, {}, gravity));
  if (!tries.empty()) worst.tries = std::move(tries);
  return worst;
}

template <class Skip>
std::string first_lines(std::string_view text, Skip skip) {
  std::string message;
  size_t lines = 0;
  const std::string plain = without_colours(std::string(text.substr(0, 64 * kMessageBytes)));
  for (const std::string_view raw : split(plain, '\n')) {
    const std::string_view line = trim(raw);
    if (line.empty() || skip(line)) continue;
    message.append(lines ? "\n" : "").append(line);
    if (++lines == kMessageLines) break;
  }
  return shorten(message, kMessageBytes);
}

}  // namespace

void CaseList::add(TestCase test, Repeats repeats) {
  // Names that differ only in what is no text become one here, and not later, where they would be read as tries.
  test.name = test.name.empty() ? "(unnamed)" : valid_utf8(std::move(test.name));
  tally_.add(test);
  has_failed_case_ |= ends_in_failure(test);
  const auto [position, added] = positions_.try_emplace(test.name + '\0' + test.variant, report_.tests.size());
  if (added) {
    report_.tests.push_back(std::move(test));
    repeats_.emplace_back(repeats, std::vector<TestCase>());
  } else {
    auto& [meaning, later] = repeats_[position->second];
    meaning = std::min(meaning, repeats);
    later.push_back(std::move(test));
  }
}

void CaseList::note_time(std::string_view text, double seconds_later) {
  try {
    if (const Time time = parse_time(text); time >= kEarliestTime)
      note_time(time + std::llround(std::min<double>(seconds_later, kDay)));
  } catch (const Error&) {
    return;  // the results are sound without it
  }
}

void CaseList::note_time(Time time) {
  if (time >= kEarliestTime) report_.time = std::max(report_.time, time);
}

void CaseList::note_failure(std::string_view text) {
  report_.failed = true;
  if (report_.failure.empty()) report_.failure = failure_message(text);
}

Report CaseList::finish() && {
  for (size_t position = 0; position < repeats_.size(); ++position) {
    TestCase& test = report_.tests[position];
    if (auto& [meaning, cases] = repeats_[position]; !cases.empty()) {
      cases.insert(cases.begin(), std::move(test));
      test = one_test_of(std::move(cases), meaning);
    }
    for (Try& attempt : test.tries) {
      if (!is_failure(attempt)) attempt.message.clear();
      if (attempt.location.empty() && is_failure(attempt)) attempt.location = failure_location(attempt.message);
    }
  }
  if (report_.failed && std::ranges::none_of(report_.tests, ends_in_failure))
    note_failure("the runner says that the run failed, though no test did");
  return std::move(report_);
}

void for_each_namesake(std::vector<PlacedCase>& cases, const std::function<void(PlacedCase&)>& tell_apart) {
  const auto key = [](const PlacedCase& placed) { return placed.test.name + '\0' + placed.test.variant; };
  std::unordered_map<std::string, std::string_view> first_places;
  std::unordered_set<std::string> shared;
  for (const PlacedCase& placed : cases) {
    if (first_places.try_emplace(key(placed), placed.place).first->second != placed.place) shared.insert(key(placed));
  }
  CaseTally tally;
  for (PlacedCase& placed : cases) {
    if (shared.contains(key(placed))) tell_apart(placed);
    tally.add(placed.test);
  }
}

bool ends_in_failure(const TestCase& test) { return is_failure(test.tries.back()); }

std::string failure_message(std::string_view text) {
  return first_lines(text, [](std::string_view) { return false; });
}

std::string go_failure_message(std::string_view output) {
  return first_lines(output,
                     [](std::string_view line) { return line.starts_with("=== ") || line.starts_with("--- "); });
}

double parse_seconds(std::string_view text) {
  std::string number(trim(text));
  if (number.find('.') == std::string::npos) std::ranges::replace(number, ',', '.');
  std::erase(number, ',');
  double seconds = 0;
  std::from_chars(number.data(), number.data() + number.size(), seconds);
  return std::isfinite(seconds) && seconds > 0 ? seconds : 0;
}

}  // namespace flakecast::reports
