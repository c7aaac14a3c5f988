#pragma once

#include <flakecast/time.hpp>

namespace flakecast {

/// What a text means under each order of day and month. Most texts mean the same under both.
struct TimeReadings {
  std::optional<Time> day_first;
  std::optional<Time> month_first;

  bool is_ambiguous() const { return day_first && month_first && day_first != month_first; }
};

/// At least one reading is set. Throws Error if the text is no time.
TimeReadings read_time(std::string_view text);

}  // namespace flakecast
