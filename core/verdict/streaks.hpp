#pragma once

#include "verdict/inquiry.hpp"

namespace flakecast {

/// How a symptom's failures lie among its series' runs on the trunk, just before and after the red.
struct Streaks {
  /// True if it keeps failing and passing. It is then flaky, though each streak alone looks like a breakage.
  bool on_and_off = false;
  /// Outside the unbroken streak that the red is in.
  double failures = 0;
  double runs = 0;
  /// The revisions of that streak.
  uint32_t first = kNone;
  uint32_t last = 0;

  bool holds(uint32_t revision) const { return revision >= first && revision <= last; }
};

/// `failures` are the symptom's own, around the red. Empty for a red on a change.
Streaks find_streaks(const Inquiry& inquiry, TestId test, std::span<const Subject::Failure> failures);

}  // namespace flakecast
