#pragma once

#include <map>
#include <tuple>

#include "verdict/casebook.hpp"

namespace flakecast {

/// The first step to a verdict: what a decisive clue or the timing of a run settles, before any story is weighed.
class Structure {
 public:
  explicit Structure(const Casebook& casebook);

  /// Sets the case's `settlement` and `no_runner`.
  void settle(Case& red, Horizon horizon) const;

 private:
  using Settlement = std::optional<Case::Settlement>;
  using Lane = std::tuple<Name, Name, bool, uint32_t>;

  Lane lane_of(RecordId id) const;
  /// A red of the same run that was standing when this job was queued; kNone if there was none.
  RecordId red_before(RecordId id) const;
  /// True if this job has run on after others of its matrix failed, so the matrix does not fail fast.
  bool outlives_failures(RecordId id) const;
  bool never_had_a_runner(const Case& red) const;

  Settlement as_summary(RecordId id) const;
  Settlement as_whole_run(RecordId id, Horizon horizon) const;
  Settlement as_cancellation(RecordId id, Horizon horizon) const;
  /// Each gives the seconds between the cancellation and its likely cause, and that cause's record.
  std::optional<std::pair<Time, RecordId>> newer_run(RecordId id, Horizon horizon) const;
  std::optional<std::pair<Time, RecordId>> failed_sibling(RecordId id, Horizon horizon) const;

  const Casebook& casebook_;
  const History& history_;
  std::vector<std::vector<RecordId>> reds_of_run_;
  /// The first record of each run that could replace another, with the run's creation; ascending.
  std::map<Lane, std::vector<Shift>> runs_of_lane_;
};

}  // namespace flakecast
