#pragma once

#include "advice/judged.hpp"

namespace flakecast {

/// Sentences on what speaks for a verdict, and on what speaks against it.
struct Evidence {
  std::vector<std::string> pro;
  std::vector<std::string> contra;
};

Evidence evidence_for(const Judged& judged, const Verdict& verdict);

/// What speaks for one test's verdict, in a line.
std::string reason_for_test(const Judged& judged, const TestVerdict& test);

}  // namespace flakecast
