#pragma once

#include <array>
#include <span>

#include "verdict/index/red.hpp"

namespace flakecast::verdict::index {

/// What may be at fault when the machine is.
enum Scope : uint8_t { kPool, kRunner, kRunnerAtJob, kScopes };

/// A job at the moment when it needed a machine.
struct JobStart {
  Time time;
  RecordId record;
  uint32_t red = kNone;  ///< its number, if it is one

  auto operator<=>(const JobStart&) const = default;
};

/// The jobs of each pool, each runner, and each runner at one job, where any of them was red. It covers all
/// repositories, so its records and reds are numbered as in the whole history.
class MachineIndex {
 public:
  /// Where a red belongs.
  struct Placement {
    Name repo;
    uint32_t number_in_repo;
    uint32_t change, run;
    std::array<uint32_t, kScopes> machines;   ///< kNone where it names none
    std::array<uint32_t, kScopes> positions;  ///< among the starts of each
  };

  MachineIndex() = default;
  explicit MachineIndex(const History& whole);

  /// The starts of each machine.
  const std::vector<std::vector<JobStart>>& all() const { return starts_; }
  const Placement& placement(uint32_t red) const { return placements_[red]; }
  /// Ascending. Empty if the red does not name that scope.
  std::span<const JobStart> starts(Scope scope, const Placement& red) const {
    return red.machines[scope] == kNone ? std::span<const JobStart>() : starts_[red.machines[scope]];
  }

 private:
  std::vector<std::vector<JobStart>> starts_;
  std::vector<Placement> placements_;
};

}  // namespace flakecast::verdict::index
