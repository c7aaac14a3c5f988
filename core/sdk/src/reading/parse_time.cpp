#include <date/date.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <map>

#include "time_readings.hpp"

namespace flakecast {
namespace {

using MaybeTime = std::optional<Time>;

/// -1 unless the text is a few digits and nothing else.
int small_number(std::string_view digits) {
  if (digits.empty() || digits.size() > 4) return -1;
  int number = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9') return -1;
    number = 10 * number + (digit - '0');
  }
  return number;
}

MaybeTime moment(int year, int month, int day, int64_t seconds) {
  if (year == 1 && month == 1 && day == 1) return 0;  // how Go and .NET write "never"
  if (year < 1970 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const date::year_month_day calendar = date::year(year) / month / day;
  if (!calendar.ok()) return std::nullopt;
  return std::max<Time>(0, date::sys_days(calendar).time_since_epoch().count() * kDay + seconds);
}

MaybeTime time_of_day(int hour, int minute, int second) {
  if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 60) return std::nullopt;
  const int64_t seconds = hour * kHour + minute * kMinute + second;
  return seconds <= kDay ? MaybeTime(seconds) : std::nullopt;
}

/// The form that nearly every time has: 2026-03-02T10:00:00, then perhaps a fraction, then Z, +01:00 or nothing.
MaybeTime read_rfc3339(std::string_view text) {
  if (text.size() < 19 || text[4] != '-' || text[7] != '-' || text[13] != ':' || text[16] != ':') return std::nullopt;
  if (text[10] != 'T' && text[10] != ' ') return std::nullopt;
  const auto pair_at = [](std::string_view in, size_t at) { return small_number(in.substr(at, 2)); };
  const MaybeTime clock = time_of_day(pair_at(text, 11), pair_at(text, 14), pair_at(text, 17));
  std::string_view zone = text.substr(19);
  if (zone.starts_with('.')) zone.remove_prefix(std::min(zone.find_first_not_of("0123456789", 1), zone.size()));
  MaybeTime offset = zone.empty() || zone == "Z" ? MaybeTime(0) : std::nullopt;
  if (zone.size() == 6 && (zone[0] == '+' || zone[0] == '-') && zone[3] == ':') {
    offset = time_of_day(pair_at(zone, 1), pair_at(zone, 4), 0);
  }
  if (!clock || !offset) return std::nullopt;
  const int64_t seconds = *clock + (zone.starts_with('-') ? *offset : -*offset);
  return moment(small_number(text.substr(0, 4)), pair_at(text, 5), pair_at(text, 8), seconds);
}

/// Seconds, milli-, micro- or nanoseconds since 1970, or a spreadsheet's days since 1900, told apart by size.
MaybeTime read_number(std::string_view text) {
  constexpr double kSpreadsheetDaysTo1970 = 25569;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  if (number == 0) return 0;
  if (number > 30'000 && number < 80'000) return std::llround((number - kSpreadsheetDaysTo1970) * kDay);
  for (const double unit : {1.0, 1e3, 1e6, 1e9}) {
    if (number >= 1e8 * unit && number < 1e10 * unit) return static_cast<Time>(number / unit);
  }
  return std::nullopt;
}

/// Takes a zone off the start of `text`, and returns its offset. Names that mean several zones are not known.
MaybeTime take_zone(re2::StringPiece& text) {
  static const RE2 numeric(R"(\s*(?:utc|gmt)?\s*([+-])(\d\d?):?(\d\d)?\b(?:\s*\([^)]*\)|\s+[a-z]{3,4}$|\[.*\])?)");
  static const RE2 named(R"(\s*\(?([a-z]+)\b\)?)");
  static const std::map<std::string, int> kZoneHours{{"z", 0},    {"utc", 0},  {"gmt", 0},  {"cet", 1},  {"cest", 2},
                                                     {"eet", 2},  {"eest", 3}, {"jst", 9},  {"est", -5}, {"edt", -4},
                                                     {"cdt", -5}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}};
  std::string sign;
  std::string hours;
  std::string minutes;
  if (RE2::Consume(&text, numeric, &sign, &hours, &minutes)) {
    const MaybeTime offset = time_of_day(small_number(hours), minutes.empty() ? 0 : small_number(minutes), 0);
    return offset && sign == "-" ? -*offset : offset;
  }
  std::string name;
  re2::StringPiece after = text;
  if (!RE2::Consume(&after, named, &name) || !kZoneHours.contains(name)) return 0;
  text = after;
  return kZoneHours.at(name) * kHour;
}

/// Takes the time of day and its zone out of `text`, and returns them as seconds after midnight in UTC.
MaybeTime take_clock(std::string& text) {
  static const RE2 clock(R"((|.*?(?:[\s,_]|\d{4}:|\dt))(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\s*([ap])\.?m\b\.?)?)");
  re2::StringPiece rest = text;
  std::string before;
  std::string second;
  std::string half;
  std::string hour_digits;
  std::string minute;
  if (!RE2::Consume(&rest, clock, &before, &hour_digits, &minute, &second, &half)) return 0;
  int hour = small_number(hour_digits);
  if (!half.empty()) hour = hour > 12 ? -1 : hour % 12 + (half == "p" ? 12 : 0);
  const MaybeTime seconds = time_of_day(hour, small_number(minute), second.empty() ? 0 : small_number(second));
  const MaybeTime offset = take_zone(rest);
  text = before + " " + std::string(rest);
  return seconds && offset ? MaybeTime(*seconds - *offset) : std::nullopt;
}

/// 1 for the first of the names that `word` is, or is short for; 0 for none.
int position_among(std::string_view word, std::string_view names) {
  const std::vector<std::string_view> all = split(names, ' ');
  const auto found = std::ranges::find_if(all, [&](std::string_view name) { return name.starts_with(word); });
  return word.size() < 3 || found == all.end() ? 0 : found - all.begin() + 1;
}

int full_year(std::string_view digits) {
  const int year = small_number(digits);
  return digits.size() == 2 ? year + (year < 70 ? 2000 : 1900) : year;
}

TimeReadings read_date(const std::string& text, int64_t seconds) {
  static const RE2 token(R"([\s,./:_-]*(?:(\d+)(?:st|nd|rd|th)?|([a-z]+))[\s,./:_-]*)");
  static const RE2 dotted(R"(\d\.\s?\d\d?\.\s?\d)");
  std::vector<std::string> numbers;
  int month = 0;
  re2::StringPiece rest = text;
  for (std::string number, word; RE2::Consume(&rest, token, &number, &word);) {
    const int named =
        position_among(word, "january february march april may june july august september october november december");
    if (!number.empty()) {
      numbers.push_back(number);
    } else if (named && !month) {
      month = named;
    } else if (!position_among(word, "monday tuesday wednesday thursday friday saturday sunday") && word != "t" &&
               word != "at" && word != "of") {
      return {};
    }
  }
  if (!rest.empty() || numbers.size() != (month ? 2U : 3U)) return {};
  const int first = small_number(numbers[0]);
  const int second = small_number(numbers[1]);
  if (numbers[0].size() == 4) {
    const MaybeTime time = moment(first, month ? month : second, small_number(numbers.back()), seconds);
    return {time, time};
  }
  const int year = full_year(numbers.back());
  const MaybeTime day_first = moment(year, month ? month : second, first, seconds);
  // Those who write dates with dots put the day first.
  if (month || (day_first && RE2::PartialMatch(text, dotted))) return {day_first, day_first};
  return {day_first, moment(year, first, second, seconds)};
}

TimeReadings read_loosely(std::string_view original) {
  static const RE2 compact_time(R"(^((?:19|20)\d\d)(\d\d)(\d\d)[t _-]?(\d\d)(\d\d)(\d\d))");
  static const RE2 compact_date(R"(^((?:19|20)\d\d)(\d\d)(\d\d)$)");
  static const RE2 unusual_space(R"([\x{a0}\x{202f}])");
  if (const MaybeTime time = read_number(original)) return {time, time};
  std::string text = to_lower(original);
  RE2::GlobalReplace(&text, unusual_space, " ");
  if (!RE2::Replace(&text, compact_time, R"(\1-\2-\3 \4:\5:\6)")) RE2::Replace(&text, compact_date, R"(\1-\2-\3)");
  const MaybeTime seconds = take_clock(text);
  return seconds ? read_date(text, *seconds) : TimeReadings{};
}

}  // namespace

TimeReadings read_time(std::string_view text) {
  if (const MaybeTime time = read_rfc3339(text)) return {time, time};
  text = trim(text);
  if (text.empty()) return {0, 0};
  const TimeReadings readings = text.size() < 100 ? read_loosely(text) : TimeReadings{};
  if (!readings.day_first && !readings.month_first) {
    throw Error("\"{}\" is no time that can be read; write it as 2026-03-02T10:00:00Z or 2026-03-02 11:00 +01:00",
                shorten(text, 60));
  }
  return readings;
}

Time parse_time(std::string_view text, DateOrder order) {
  const TimeReadings readings = read_time(text);
  if (order == DateOrder::unstated) {
    if (!readings.is_ambiguous()) return readings.day_first ? *readings.day_first : *readings.month_first;
    throw Error(
        "the date \"{}\" is ambiguous: the day or the month may come first. Write the year first, or set the source's "
        "option date_order to day_first or month_first",
        trim(text));
  }
  const bool day_first = order == DateOrder::day_first;
  if (const MaybeTime time = day_first ? readings.day_first : readings.month_first) return *time;
  throw Error("\"{}\" is no date with the {} first, as date_order has it", trim(text), day_first ? "day" : "month");
}

}  // namespace flakecast
