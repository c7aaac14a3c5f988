#pragma once

#include <flakecast/time.hpp>

namespace flakecast::config {

class YamlNode;

/// The config's `quarantine`.
struct QuarantinePolicy {
  bool alerts = false;  ///< only a team that leaves the tests out wants to hear of them
  uint32_t least_reds = 3;
  size_t most = 50;
  int64_t deadline = 30 * kDay;  ///< from an entry's date
  Time since = 0;                ///< when the team began to use it; no entry is older
};

QuarantinePolicy read_quarantine_policy(const YamlNode& map);

}  // namespace flakecast::config
