// How far a flaky test has come towards showing that it no longer flakes.
#pragma once

#include <flakecast/timelines.hpp>

#include "marks/marks.hpp"

namespace flakecast::advice {

/// What the runs say of a commit that is marked as a test's fix.
struct Fix {
  enum class State { waiting, counting, proven, not_fixed };

  std::string commit;
  State state = State::waiting;  ///< `waiting` until the commit has run on the trunk
  std::string flaked_in{};       ///< for `not_fixed`: the first run with the commit in which the test flaked
};

std::string_view word_for(Fix::State state);

struct Recovery {
  uint32_t passes = 0;  ///< since the fix, if one is being counted, and else since the last flake
  uint32_t passes_left = 0;
  std::optional<Fix> fix{};
  uint32_t passes_not_counted = 0;  ///< since the last flake, but not under the conditions in which it flaked

  bool is_complete() const { return passes_left == 0; }
  bool counts_from_fix() const {
    return fix && (fix->state == Fix::State::counting || fix->state == Fix::State::proven);
  }
  /// "it has passed 12 times since its last flake, and needs 30 more passes"
  std::string phrase() const;
};

/// `trials` are the test's, oldest first. `fixed` is its latest mark of a fix, or null.
Recovery recovery_of(const History& history, const TestKey& test, std::span<const Trial> trials,
                     const marks::Mark* fixed);

/// The records of the flakes that are not followed by a complete recovery, ascending.
std::vector<RecordId> unrecovered_flakes(const History& history, const TestKey& test, std::span<const Trial> trials);

}  // namespace flakecast::advice
