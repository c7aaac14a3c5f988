// Moves the store's incidents on to what an analysis found.
#pragma once

#include "dispatch/planning.hpp"
#include "engine/task.hpp"
#include "model/source_report.hpp"

namespace flakecast::engine {

/// The incidents as of a scan, and all else that must be saved with them.
struct IncidentUpdate {
  model::ScanState state;
  std::vector<model::Incident> before;
  std::vector<model::Incident> incidents{};
  model::Changes changes{};
  std::map<std::string, dispatch::QuarantineChange> quarantine{};  ///< by the incident's id
  dispatch::Plan plan{};
};

/// How the reading of each source went. Nothing between scans, when incidents may open but none can be said to be over.
using SourceReports = std::optional<std::span<const model::SourceReport>>;

/// Adds findings about the sources and the quarantine to the analysis, and gives every finding its incident's id. Saves
/// nothing.
IncidentUpdate follow_incidents(Task& task, analysis::Analysis& analysis, SourceReports fetched);

/// The same, with the alerts that are due. Nothing for a scan as of a time before the last one.
std::optional<IncidentUpdate> plan_update(Task& task, analysis::Analysis& analysis, SourceReports reports,
                                          const dispatch::Router& router,
                                          std::span<const dispatch::ConfiguredSink> sinks);

/// Call it inside a transaction, under the lock on scans.
void save_update(Task& task, const analysis::Analysis& analysis, const IncidentUpdate& update);

/// Changes and returns the incident whose id starts with `id`. Throws Error unless there is just one.
model::Incident amend_incident(Task& task, std::string_view id, const std::function<void(model::Incident&)>& change);

}  // namespace flakecast::engine
