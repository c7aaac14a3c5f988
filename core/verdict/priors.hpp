// What is believed before a repository's own history says otherwise. docs/model.md explains each.
#pragma once

#include <flakecast/time.hpp>

namespace flakecast::prior {

/// A rate, and how many observations it is worth.
struct Rate {
  double value;
  double worth;

  double after(double hits, double trials) const { return (hits + value * worth) / (trials + worth); }
};

// This change.
inline constexpr Rate kChangeBreaksJob{0.08, 20};
inline constexpr double kQueuedChangeShare = 0.25;  ///< a change in a merge queue has passed once already
inline constexpr double kWorsensAFlake = 0.06;      ///< for a change or the trunk, as a share of the flake's own rate
inline constexpr double kNextCommitFixes = 0.55;

// Any fault in the code.
inline constexpr double kOnePlatformOnly = 0.25;
inline constexpr double kSparesAPlatform = 0.08;  ///< even when it is not confined to one
inline constexpr Rate kReachesAnotherJob{0.3, 2};
inline constexpr double kPassesAnyway = 0.004;
inline constexpr double kPassesAnotherDay = 0.3;  ///< since what the code depends on may have changed
inline constexpr double kFaultBesideTests = 0.02;
inline constexpr double kNeverReached = 0.1;     ///< in a job that failed in other tests
inline constexpr double kLooksDifferent = 0.12;  ///< between two failures of one fault
inline constexpr double kFewestTests = 20;       ///< a report that lists fewer may list only those that failed

// The trunk.
inline constexpr double kTrunkBrokenShare = 0.03;  ///< of the time, for one job
inline constexpr double kBreakageLasts = 12 * kHour;

// Chance.
inline constexpr Rate kJobFlakes{0.01, 40};
inline constexpr Rate kSomeTestFlakes{0.015, 200};  ///< among a job's tests that have not flaked yet
inline constexpr double kFlakeRepeats = 0.4;        ///< on a retry in the same job
inline constexpr double kMassFlake = 1e-3;  ///< many unrelated tests do not flake at once, however often they fail so
inline constexpr Time kFlakeRateSpan = 5 * kDay;

// The machine.
inline constexpr Rate kBlips{0.004, 300};

}  // namespace flakecast::prior
