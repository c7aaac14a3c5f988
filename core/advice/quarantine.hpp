// Which tests are in quarantine, since when, and what they must show to leave it.
#pragma once

#include "advice/recovery.hpp"
#include "analysis/analysis.hpp"
#include "config/quarantine_policy.hpp"

namespace flakecast::advice {

struct QuarantineEntry {
  std::string test;
  const model::ReportedFinding* finding = nullptr;  ///< null for a test that is only marked
  model::Cost cost{};                               ///< of the reds in which this test flaked
  std::string reason{};
  std::optional<Tally> tally{};        ///< in the repository of its finding
  std::optional<TestKey> key{};        ///< likewise; not set if the history does not have the test
  std::optional<Recovery> recovery{};  ///< not set if passes cannot let it out
  std::string repo{};
  std::string owner{};    ///< the one that its mark names
  model::Texts owners{};  ///< that one, or else its finding's
  std::string link{};
  // Of one that is in quarantine. The times are 0 if nothing has a time.
  Time since = 0;
  Time deadline = 0;
  bool overdue = false;
  bool is_marked = false;
};

/// Each list has the costliest first.
struct Quarantine {
  std::vector<QuarantineEntry> worth_it;
  std::vector<QuarantineEntry> earned_back;
  std::vector<QuarantineEntry> held_back;  ///< flaky, but leaving them out would hide a real failure
  std::vector<QuarantineEntry> stopped;    ///< they would be in it, but no longer run
  std::vector<QuarantineEntry> past_most;  ///< they would be in it, but it is full
};

struct QuarantineRequest {
  config::QuarantinePolicy policy{};
  std::string repo{};  ///< empty for all
  /// The dates of the tests that the last scan had in quarantine. They stand, whatever has left the window since.
  std::map<std::string, Time> entered{};
  /// Those of them that stay until they have recovered, even once they have cost fewer than `least_reds`.
  model::Texts kept{};
  Time last_scan = 0;  ///< no other date that the history gives is earlier
};

/// The entries point into `analysis.findings`.
Quarantine choose_quarantine(const analysis::Analysis& analysis, const std::vector<marks::Mark>& marks,
                             const QuarantineRequest& request);

}  // namespace flakecast::advice
