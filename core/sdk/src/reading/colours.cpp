#include <re2/re2.h>

#include <flakecast/colours.hpp>

namespace flakecast {

std::string without_colours(std::string text) {
  static const RE2 colour(R"(\x1b\[[0-9;]*[A-Za-z])", RE2::Latin1);
  if (text.find('\x1b') != std::string::npos) RE2::GlobalReplace(&text, colour, "");
  return text;
}

}  // namespace flakecast
