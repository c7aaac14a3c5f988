#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

namespace flakecast {

/// The value of an enum whose words are listed in the order of its values.
template <class Enum>
std::optional<Enum> enum_named(std::string_view word, std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional(static_cast<Enum>(found - words.begin()));
}

}  // namespace flakecast
