#pragma once

#include <string>

#include "verdict/case.hpp"

namespace flakecast {

/// Why the red has this cause, in plain words, with the counts behind it.
std::string reason_for(const History& history, const Case& red, Cause cause);

}  // namespace flakecast
