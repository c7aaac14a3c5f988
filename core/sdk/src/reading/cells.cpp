#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <flakecast/cells.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "time_readings.hpp"

namespace flakecast {
namespace {

template <class Number>
std::optional<Number> plain_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number >= 0 ? std::optional(number) : std::nullopt;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string only_digits(std::string text) {
  std::erase_if(text, [](char c) { return c < '0' || c > '9'; });
  return text;
}

/// The digits of a whole number that has thousands separators, or a fraction of zero.
std::optional<std::string> ungrouped(std::string_view cell) {
  static const RE2 whole(R"((\d{1,3}(?:[,.'’ \x{a0}\x{202f}]\d{3})+|\d+)(?:[.,]00?)?)");
  std::string digits;
  return RE2::FullMatch(cell, whole, &digits) ? std::optional(only_digits(digits)) : std::nullopt;
}

std::optional<double> local_number(std::string text, bool decimal_comma) {
  static const RE2 grouping(R"(['’ \x{a0}\x{202f}])");
  static const RE2 commas_group(R"([1-9]\d{0,2}(,\d{3})+(\.\d+)?)");
  RE2::GlobalReplace(&text, grouping, "");
  const bool one_comma_only = std::ranges::count(text, ',') == 1 && text.find('.') == std::string::npos;
  if (RE2::FullMatch(text, commas_group) && !(decimal_comma && one_comma_only)) {
    std::erase(text, ',');
  } else if (text.find(',') != std::string::npos) {
    std::erase(text, '.');
    std::ranges::replace(text, ',', '.');
  }
  return plain_number<double>(text);
}

std::optional<double> seconds_with_units(std::string_view cell, bool decimal_comma) {
  static const RE2 clock(R"((?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?))");
  static const RE2 part(R"((\d[\d.,]*)\s*(ms|s|m|h|d)(?:ec(?:ond)?s?|in(?:ute)?s?|ours?|ays?)?\s*)");
  std::string hours;
  std::string minutes;
  std::string number;
  if (RE2::FullMatch(cell, clock, &hours, &minutes, &number)) {
    return parse_seconds(hours) * kHour + parse_seconds(minutes) * kMinute + parse_seconds(number, true);
  }
  double total = 0;
  re2::StringPiece rest = cell;
  for (std::string unit; RE2::Consume(&rest, part, &number, &unit);) {
    total += parse_seconds(number, decimal_comma) * (unit == "ms" ? 1e-3 : *parse_duration(fmt::format("1{}", unit)));
  }
  return rest.empty() ? std::optional(total) : std::nullopt;
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key = to_lower(name);
  std::erase_if(key, [](unsigned char c) { return c < 0x80 && !std::isalnum(c); });
  return key;
}

bool is_absent(std::string_view cell) {
  if (cell.empty()) return true;
  if (cell.size() > kLongestAbsence || std::string_view("nN#\\-").find(cell.front()) == std::string_view::npos)
    return false;
  return is_one_of(cell, {"null", "NULL", "None", "NaN", "nan", "NaT", "NA", "N/A", "n/a", "#N/A", "\\N", "-"});
}

int64_t parse_count(std::string_view cell) {
  if (const auto number = plain_number<int64_t>(cell)) return *number;
  if (is_absent(cell)) return 0;
  const std::optional<std::string> digits = ungrouped(cell.substr(cell.starts_with('#')));
  if (const auto number = plain_number<int64_t>(digits.value_or(""))) return *number;
  if (const auto real = plain_number<double>(cell); real && *real < 1e15 && *real == std::floor(*real)) return *real;
  throw Error("\"{}\" is no whole number from 0 up", shorten(cell, 60));
}

std::string parse_id(std::string_view cell) {
  static const RE2 formatted(R"(\d{1,3}([,'’ \x{a0}\x{202f}]\d{3})+(\.00?)?|\d{1,3}(\.\d{3}){3,}|\d+\.0)");
  static const RE2 rounded(R"(\d[.,]\d+[eE]\+\d+)");
  if (plain_number<int64_t>(cell)) return std::string(cell);
  if (is_absent(cell)) return {};
  if (RE2::FullMatch(cell, rounded)) {
    throw Error("\"{}\" is an id that a spreadsheet has rounded; format the column as text", shorten(cell, 60));
  }
  return RE2::FullMatch(cell, formatted) ? *ungrouped(cell) : std::string(cell);
}

double parse_seconds(std::string_view cell, bool decimal_comma) {
  constexpr double kLongest = 1e12;
  if (is_absent(cell)) return 0;
  std::optional<double> seconds = plain_number<double>(cell);
  if (!seconds) seconds = local_number(std::string(cell), decimal_comma);
  if (!seconds) seconds = seconds_with_units(cell, decimal_comma);
  // Clocks that were set back, and tools that write -1 for "not measured", give negative durations.
  if (!seconds && cell.starts_with('-') && local_number(std::string(cell.substr(1)), decimal_comma)) return 0;
  if (!seconds || *seconds > kLongest) throw Error("\"{}\" is no duration", shorten(cell, 60));
  return *seconds;
}

bool parse_flag(std::string_view cell) {
  const std::string word = to_lower(cell);
  if (is_one_of(word, {"true", "yes", "y", "t", "1", "1.0"})) return true;
  if (is_one_of(word, {"false", "no", "n", "f", "0", "0.0"}) || is_absent(cell)) return false;
  throw Error("\"{}\" is neither true nor false", shorten(cell, 60));
}

Outcome parse_outcome_cell(std::string_view cell) {
  if (const std::optional<Outcome> known = parse_outcome(cell)) return *known;
  if (is_absent(cell)) return outcome::unknown;
  throw Error("\"{}\" is no outcome; use pass, fail, cancelled, skipped, queued, running or unknown",
              shorten(cell, 60));
}

Option date_order_option() {
  return {.name = "date_order",
          .help = "day_first or month_first: how to read 01/02/2026 where no other date of the file settles it"};
}

DateOrder date_order_in(const Options& options) {
  const std::string word = options.text("date_order");
  if (word.empty()) return DateOrder::unstated;
  if (word == "day_first") return DateOrder::day_first;
  if (word == "month_first") return DateOrder::month_first;
  throw Error("date_order is \"{}\", but must be day_first or month_first", word);
}

std::optional<Time> DateReader::read(std::string_view cell) {
  if (is_absent(cell)) return 0;
  if (settled_ || order_ != DateOrder::unstated) return parse_time(cell, order_);
  const TimeReadings readings = read_time(cell);
  if (readings.is_ambiguous()) return std::nullopt;
  if (!readings.month_first) saw_day_first_ = true;
  if (!readings.day_first) saw_month_first_ = true;
  return readings.day_first ? readings.day_first : readings.month_first;
}

void DateReader::settle() {
  settled_ = true;
  if (saw_day_first_ != saw_month_first_) order_ = saw_day_first_ ? DateOrder::day_first : DateOrder::month_first;
}

}  // namespace flakecast
