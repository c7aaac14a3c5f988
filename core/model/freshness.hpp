#pragma once

#include <cstdint>
#include <string>

namespace flakecast::model {

/// How far the store and the marks had come at some moment.
struct Freshness {
  int64_t writes = 0;  ///< of records
  std::string edits;   ///< differs once an incident has been acted on, or the marks have changed

  bool operator==(const Freshness&) const = default;
};

}  // namespace flakecast::model
