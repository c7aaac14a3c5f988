// All that the dashboard shows, as of one analysis.
#pragma once

#include <mutex>

#include "engine/engine.hpp"

namespace flakecast {

/// The parameters of an address.
using Query = std::map<std::string, std::string>;

/// Never changes, and is safe to use from any thread.
class Snapshot {
 public:
  /// `analysis` must come from the engine's `scan`. With a store, its findings must carry their incidents' ids.
  Snapshot(const Engine& engine, Analysis analysis, std::vector<Incident> incidents);

  /// Analyses what the engine loads. Changes nothing in the store.
  static std::shared_ptr<const Snapshot> take(Engine& engine);

  /// The JSON of /api/VIEW. Nothing if the history has no such thing.
  /// Throws BadPush if there is no such view, or a parameter is missing or unknown.
  std::optional<std::string> document(std::string_view view, const Query& query) const;

  History history() const { return analysis_.history(); }
  Judged judged() const { return analysis_.judged(); }
  const Diagnostics& diagnostics() const { return diagnostics_; }
  bool has_store() const { return !settings_.config.store.empty(); }
  const std::vector<Incident>& incidents() const { return incidents_; }
  /// Null if the store does not follow it.
  const Incident* incident(std::string_view id) const;
  const Texts& owners_of(const ReportedFinding& finding) const { return owners_[&finding - analysis_.findings.data()]; }
  /// The graver finding that its reds belong to; null if there is none.
  const ReportedFinding* explanation_of(const ReportedFinding& finding) const;
  /// Asks the store, since alerts are delivered after the analysis. Nothing if the store cannot be read.
  std::optional<std::vector<AlertFate>> alerts_about(std::string_view id) const;

  /// 0 without a store.
  Time window_start() const { return window_start_; }
  /// How many the store has from before the window. Counted only if the window has none.
  int64_t older_records() const { return older_records_; }

 private:
  Store open_store() const;
  /// Worked out at first use, since it takes a second analysis.
  const std::string& audit() const;

  Settings settings_;
  Diagnostics diagnostics_;
  Analysis analysis_;
  std::vector<Incident> incidents_;
  std::map<std::string_view, const Incident*> incidents_by_id_;
  std::vector<Texts> owners_;                        ///< one for each finding
  std::vector<std::optional<size_t>> explanations_;  ///< likewise
  Time window_start_ = 0;
  int64_t older_records_ = 0;
  mutable std::mutex audit_mutex_;
  mutable std::string audit_;
};

}  // namespace flakecast
