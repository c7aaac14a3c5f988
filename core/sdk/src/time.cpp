#include <fmt/chrono.h>

#include <charconv>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

namespace flakecast {

std::string format_time(Time time) { return fmt::format("{:%FT%T}Z", fmt::gmtime(time)); }

std::string format_minute(Time time) { return fmt::format("{:%F %R}", fmt::gmtime(time)); }

std::string format_duration(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  if (seconds < 90 * kMinute) return fmt::format("{:.0f} min", seconds / kMinute);
  if (seconds < 2 * kDay) return fmt::format("{:.2g} h", seconds / kHour);
  return counted(std::llround(seconds / kDay), "day");
}

std::optional<int64_t> parse_duration(std::string_view text) {
  constexpr std::string_view kUnits = "smhdw";
  constexpr std::array<int64_t, 5> kSeconds{1, kMinute, kHour, kDay, 7 * kDay};
  std::optional<int64_t> total;
  for (text = trim(text); !text.empty();) {
    uint32_t count = 0;
    const auto [unit, error] = std::from_chars(text.begin(), text.end(), count);
    const size_t index = error == std::errc() && unit != text.end() ? kUnits.find(*unit) : std::string_view::npos;
    if (index == std::string_view::npos) return std::nullopt;
    total = total.value_or(0) + count * kSeconds[index];
    text = trim({unit + 1, text.end()});
  }
  return total;
}

}  // namespace flakecast
