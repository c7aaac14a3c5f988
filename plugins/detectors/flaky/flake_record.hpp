// What flaky tests and flaky jobs have in common: a rate, an onset and an end.
#pragma once

#include <flakecast/conditions.hpp>
#include <flakecast/plugin.hpp>
#include <flakecast/timelines.hpp>

namespace flakecast::flaky {

/// A run that passed or flaked. Those that another cause failed say nothing of when the flaking began or ended.
struct PassOrFlake {
  RecordId record;
  double flake = 0;     ///< 0 for a pass; else how sure it is that the failure was by chance
  bool proven = false;  ///< the same code also passed
  FailureText text{};
  bool counts = true;  ///< false for a pass that was not under the conditions in which it flakes
};

struct Policy {
  explicit Policy(const Options& options);
  static std::vector<Option> options();

  size_t warn_from;
  double fixed_below;
  int64_t forget_after;
};

/// The trials of one test or job, oldest first, at least one of them a flake.
class FlakeRecord {
 public:
  /// Leaves out the passes since the last flake that do not count.
  explicit FlakeRecord(std::vector<PassOrFlake> trials);

  const std::vector<PassOrFlake>& flakes() const { return flakes_; }
  std::vector<RecordId> records() const;
  size_t proven() const;
  /// Over the latest stretch of steady behaviour in which it flaked.
  stats::Beta rate() const;

  /// Fills in the status, severity, score, details, strip and figures. The finding has its causes already.
  /// `tally` is that of the whole test or job,
  /// and `platform` the one to which these trials are confined, if they are.
  void describe(const History& history, const Policy& policy, const Tally& tally, Name platform,
                Finding& finding) const;

 private:
  size_t passes_since() const { return trials_.size() - 1 - last_flake_; }
  /// For one that has not flaked at one rate throughout.
  Onset find_onset(const History& history) const;
  std::string describe_change_at_onset(const History& history) const;
  /// For how many runs a flaky test may well pass before it first shows.
  size_t runs_unnoticed() const;
  /// Decides whether it is over, and tells why.
  void describe_end(const History& history, const Policy& policy, Finding& finding) const;

  std::vector<PassOrFlake> trials_;
  std::vector<PassOrFlake> flakes_;
  size_t passes_left_out_ = 0;
  size_t first_flake_ = 0;
  size_t last_flake_ = 0;
  size_t stretch_first_ = 0;
  size_t stretch_end_ = 0;
  size_t stretch_flakes_ = 0;
};

}  // namespace flakecast::flaky
