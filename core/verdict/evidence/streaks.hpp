#pragma once

#include "verdict/evidence/context.hpp"
#include "verdict/inference/chance.hpp"

namespace flakecast::verdict::evidence {

/// How the failures of a test or job lie among its runs on the trunk, just before and after the red.
struct Streaks {
  /// True if it keeps failing and passing. It is then flaky, though each streak alone looks like a breakage.
  bool on_and_off = false;
  inference::FlakeTally outside{};  ///< the unbroken streak that the red is in
  // The revisions of that streak.
  uint32_t first = kNone;
  uint32_t last = 0;

  bool is_empty() const { return first > last; }
  bool holds(uint32_t revision) const { return revision >= first && revision <= last; }
};

/// `occurrences` are the failure's own, around the red. Empty for a red on a change.
Streaks find_streaks(const Context& context, const Failure& failure, std::span<const Occurrence> occurrences);

}  // namespace flakecast::verdict::evidence
