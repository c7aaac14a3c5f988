// All that the dashboard shows, as of one analysis.
#pragma once

#include <flakecast/timelines.hpp>
#include <functional>
#include <mutex>

#include "advice/audit.hpp"
#include "dashboard/run_index.hpp"
#include "marks/marks.hpp"
#include "model/alert.hpp"
#include "model/diagnostics.hpp"
#include "model/freshness.hpp"
#include "model/incident.hpp"

namespace flakecast::dashboard {

/// The parameters of an address.
using Query = std::map<std::string, std::string>;

struct SnapshotContent {
  analysis::Analysis analysis;
  model::Diagnostics diagnostics;
  std::vector<model::Incident> incidents;
  std::vector<std::optional<size_t>> explanations{};  ///< for each finding, the graver one that its reds belong to
  Time window_start = 0;                              ///< 0 without a store
  int64_t older_records = 0;  ///< in the store, from before the window; counted only if the window has none
  std::vector<marks::Mark> marks{};

  // Asked only when a page needs them, from any thread.
  model::Diagnostics diagnostics_of_analysis{};  ///< without the sources'
  model::Freshness freshness{};
  std::function<advice::Audit(const analysis::Analysis&)> audit{};
  std::function<std::vector<model::AlertState>(std::string_view incident)> read_alerts{};  ///< empty without a store
};

/// Never changes, and is safe to use from any thread.
class Snapshot {
 public:
  explicit Snapshot(SnapshotContent content);

  /// The JSON of /api/VIEW. Nothing if the history has no such thing.
  /// Throws BadRequest if there is no such view, or a parameter is missing or unknown.
  std::optional<std::string> document(std::string_view view, const Query& query) const;

  const analysis::Analysis& analysis() const { return content_.analysis; }
  const History& history() const { return analysis().history(); }
  const model::Diagnostics& diagnostics() const { return content_.diagnostics; }
  const model::Diagnostics& diagnostics_of_analysis() const { return content_.diagnostics_of_analysis; }
  const model::Freshness& freshness() const { return content_.freshness; }
  const RunIndex& runs() const { return runs_; }
  const std::vector<marks::Mark>& marks() const { return content_.marks; }
  bool has_store() const { return content_.read_alerts != nullptr; }
  Time window_start() const { return content_.window_start; }
  int64_t older_records() const { return content_.older_records; }

  /// Calls `use` with the tests' timelines, which one thread at a time may read.
  template <class Use>
  auto with_timelines(Use use) const {
    const std::scoped_lock lock(timelines_mutex_);
    if (!timelines_) timelines_.emplace(history());
    return use(*timelines_);
  }

  const std::vector<model::Incident>& incidents() const { return content_.incidents; }
  /// Null if the store does not follow it.
  const model::Incident* incident(std::string_view id) const;

  /// The graver finding that its reds belong to; null if there is none.
  const model::ReportedFinding* explanation_of(const model::ReportedFinding& finding) const;
  /// As of now, since alerts are delivered after the analysis. Nothing if they cannot be read.
  std::optional<std::vector<model::AlertState>> alerts_about(std::string_view id) const;
  /// Worked out at first use, since it takes a second analysis.
  const advice::Audit& audit() const;

 private:
  size_t position_of(const model::ReportedFinding& finding) const { return &finding - analysis().findings.data(); }

  SnapshotContent content_;
  RunIndex runs_;
  std::map<std::string_view, const model::Incident*> incidents_by_id_;
  mutable std::mutex timelines_mutex_;
  mutable std::optional<TestTimelines> timelines_;
  mutable std::mutex audit_mutex_;
  mutable std::optional<advice::Audit> audit_;
};

}  // namespace flakecast::dashboard
