// Moves incidents on by one scan. No I/O, and no clock.
#pragma once

#include <functional>
#include <span>

#include "config/alerting.hpp"
#include "model/incident.hpp"

namespace flakecast::incidents {

/// What a scan could not see. No incident within it comes any nearer to being resolved.
struct DataGaps {
  bool everything = false;
  model::Texts repos{};
  model::Texts detectors{};
  bool sources = false;  ///< how the sources are is not known either
};

struct ScanContext {
  Time now = 0;
  Time window_start = 0;
  bool first = false;  ///< whatever is over by now is old news
  DataGaps data_gaps{};
  /// False if a red, by its identity_hash, is in the window with a verdict other than flaky or infra.
  std::function<bool(uint64_t)> is_by_chance = [](uint64_t /*red*/) { return true; };
};

struct Tracked {
  std::vector<std::string>
      ids;  ///< of each finding's incident; empty for an earlier sighting of a cause that came back
  model::Changes changes;
};

/// `incidents` come oldest first, and new ones are appended.
Tracked track_incidents(std::vector<model::Incident>& incidents, std::span<const model::FindingSummary> summaries,
                        const config::IncidentPolicy& policy, const ScanContext& scan);

/// Ends one that is fading, so that one alert tells both of its end and of the news that caused it.
void end_hold(model::Incident& incident, Time now);

/// It stays resolved until it fails another job.
void resolve_by_hand(model::Incident& incident, Time now);

}  // namespace flakecast::incidents
