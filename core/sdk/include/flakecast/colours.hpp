#pragma once

#include <string>

namespace flakecast {

/// The text without the escape sequences that colour a terminal or move its cursor.
std::string without_colours(std::string text);

}  // namespace flakecast
