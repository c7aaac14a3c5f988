#pragma once

#include <flakecast/error.hpp>
#include <string>

/// The message of the Error that `action` throws, or "no error".
template <class Action>
std::string error_from(Action action) {
  try {
    action();
  } catch (const flakecast::Error& error) {
    return error.what();
  }
  return "no error";
}
