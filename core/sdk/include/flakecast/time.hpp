#pragma once

#include <flakecast/record.hpp>
#include <string>

namespace flakecast {

inline constexpr int64_t kMinute = 60;
inline constexpr int64_t kHour = 60 * kMinute;
inline constexpr int64_t kDay = 24 * kHour;

/// "2026-03-02T10:00:00Z"
std::string format_time(Time time);
/// "2026-03-02 10:00", for sentences.
std::string format_minute(Time time);
/// Rounded for sentences: "45 s", "12 min", "3.5 h", "2 days".
std::string format_duration(double seconds);

/// Reads "90s", "15m", "1h 30m", "14d" or "2w" as seconds.
std::optional<int64_t> parse_duration(std::string_view text);

/// Which of two leading numbers is the day, in a date such as 01/02/2026.
enum class DateOrder { unstated, day_first, month_first };

/// Reads a time as programs and spreadsheets write it. One with no zone is UTC, and empty text is 0.
/// Throws Error, naming the value and the cause, if it is no time or could be two.
Time parse_time(std::string_view text, DateOrder order = DateOrder::unstated);

}  // namespace flakecast
