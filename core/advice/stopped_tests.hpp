#pragma once

#include <flakecast/timelines.hpp>

namespace flakecast::advice {

/// For how long a test has not run, if that is long enough to say that it has stopped. `trials` are oldest first.
std::optional<Time> stopped_for(const History& history, std::span<const Trial> trials);

}  // namespace flakecast::advice
