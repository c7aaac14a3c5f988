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

  /// The number of machines.
  uint32_t size() const { return first_start_.size() - 1; }
  const Placement& placement(uint32_t red) const { return placements_[red]; }
  /// Ascending. Empty for kNone.
  std::span<const JobStart> starts(uint32_t machine) const {
    if (machine == kNone) return {};
    return {starts_.data() + first_start_[machine], starts_.data() + first_start_[machine + 1]};
  }
  /// How many of the next starts in a direction, 1 or -1, are quickly known to have records from `end` on. On a busy
  /// pool those are thousands.
  ptrdiff_t unfinished_after(const JobStart& start, int direction, RecordId end) const {
    const ptrdiff_t at = &start - starts_.data();
    if (first_finished_[at / kBlock] < end) return 0;
    return direction > 0 ? kBlock - 1 - at % kBlock : at % kBlock;
  }

 private:
  static constexpr ptrdiff_t kBlock = 16;

  void list_starts(const History& whole, std::span<const std::array<uint32_t, kScopes>> used, size_t machines);
  void sort_starts();

  std::vector<JobStart> starts_;          ///< of one machine after another
  std::vector<uint32_t> first_start_{0};  ///< by machine, with one more at the end
  std::vector<RecordId> first_finished_;  ///< in each block of starts
  std::vector<Placement> placements_;
};

}  // namespace flakecast::verdict::index
