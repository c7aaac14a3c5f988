#pragma once

#include "advice/judged.hpp"
#include "marks/marks.hpp"

namespace flakecast {

struct QuarantineEntry {
  std::string test;
  const ReportedFinding* finding;  ///< null for a test that is only marked
  Cost cost;                       ///< of the reds in which this test flaked
  std::string reason;
};

/// Each list has the costliest first.
struct Quarantine {
  std::vector<QuarantineEntry> worth_it;
  std::vector<QuarantineEntry> earned_back;
  std::vector<QuarantineEntry> held_back;  ///< flaky, but leaving them out would hide a real failure
};

struct QuarantineRequest {
  uint32_t least_reds = 3;
  std::string repo{};  ///< empty for all
};

Quarantine choose_quarantine(const Judged& judged, const std::vector<Mark>& marks, const QuarantineRequest& request);

}  // namespace flakecast
