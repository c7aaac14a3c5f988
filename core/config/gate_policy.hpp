#pragma once

#include <flakecast/history.hpp>
#include <set>

namespace flakecast::config {

class YamlNode;

/// Which failures `gate` lets through.
struct GatePolicy {
  std::set<Cause> excuse{cause::flaky, cause::inherited};
  double confidence = 0.9;
  double least_tests = 0.9;  ///< the share of its usual tests that a job must have run for a failure to be excused
  bool trust_plugins = false;
  uint32_t most_retries = 10;  ///< of one test, with --retry
};

/// Throws Error, with the file, line and column.
GatePolicy read_gate_policy(const YamlNode& map);

}  // namespace flakecast::config
