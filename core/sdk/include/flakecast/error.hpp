#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace flakecast {

/// A failure whose message is written for the user: `throw Error("no column named {}", name);`
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace flakecast
