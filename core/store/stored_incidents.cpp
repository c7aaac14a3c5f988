// Incidents and the state of the scans, each kept as a JSON object.
#include <algorithm>
#include <flakecast/threads.hpp>

#include "store/documents.hpp"
#include "store/store.hpp"

namespace flakecast {

NLOHMANN_JSON_SERIALIZE_ENUM(Severity, {{Severity::info, "info"},
                                        {Severity::warning, "warning"},
                                        {Severity::critical, "critical"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Role, {{Role::cause, "cause"},
                                    {Role::consequence, "consequence"},
                                    {Role::flakiness, "flakiness"},
                                    {Role::breakage, "breakage"},
                                    {Role::machine_fault, "machine_fault"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Resolution, {{Resolution::quiet, "quiet"},
                                          {Resolution::fixed, "fixed"},
                                          {Resolution::withdrawn, "withdrawn"},
                                          {Resolution::merged, "merged"},
                                          {Resolution::by_hand, "by_hand"}})

}  // namespace flakecast

// The members' names are the keys of the stored documents.
namespace flakecast::model {

NLOHMANN_JSON_SERIALIZE_ENUM(Incident::State, {{Incident::State::open, "open"},
                                               {Incident::State::fading, "fading"},
                                               {Incident::State::resolved, "resolved"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cost, reds, reruns, runner_minutes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FindingSummary, kind, key, detector, title, severity, resolved,
                                                first_seen, last_seen, longest_pause, reds, facets, json, role,
                                                resolution, ended_at, confirm_after, cost, is_a_rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Action, action, by, at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Incident, actions, id, latest, state, opened_at, state_since, reopened,
                                                ending, explained_by, merged_into, peak, reach, acknowledged,
                                                muted_until, told, heard, confirmed, resolution, first_seen, cost,
                                                told_at, muted_at, missed_by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SourceHealth, failures, failing_since, watched_since, newest_record,
                                                repos)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DigestMarks, daily, weekly)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ScanState, last_scan, sources, sinks)

}  // namespace flakecast::model

namespace flakecast::store {

namespace {

constexpr const char* kOwnScope = "flakecast";
constexpr const char* kScanStateName = "ledger";

std::string_view scope_of(Store::Counter counter) {
  return counter == Store::Counter::edits ? "flakecast/edits" : "flakecast/writes";
}

}  // namespace

model::ScanState Store::load_scan_state() {
  const State own = load_state(kOwnScope);
  return own.contains(kScanStateName) ? from_document<model::ScanState>(own.at(kScanStateName)) : model::ScanState();
}

int64_t Store::counter_value(Counter counter) {
  const State own = load_state(scope_of(counter));
  return own.empty() ? 0 : from_document<int64_t>(own.begin()->second);
}

void Store::increment(Counter counter) {
  save_state(scope_of(counter), {{"count", to_document(counter_value(counter) + 1)}});
}

void Store::save_scan_state(const model::ScanState& state) {
  save_state(kOwnScope, {{kScanStateName, to_document(state)}});
}

namespace {

/// An earlier release stored no resolution, only a sentence.
model::Incident incident_from(std::string_view body) {
  auto incident = from_document<model::Incident>(body);
  if (incident.resolution != Resolution::quiet) return incident;
  if (incident.ending.ends_with("by hand.")) incident.resolution = Resolution::by_hand;
  if (incident.ending.starts_with("It was part of")) incident.resolution = Resolution::merged;
  if (incident.ending.ends_with("no longer supports it.")) incident.resolution = Resolution::withdrawn;
  return incident;
}

}  // namespace

std::vector<model::Incident> Store::load_incidents(Time since) {
  std::vector<std::string> bodies;
  connection_->query("SELECT body FROM incidents WHERE over_since = 0 OR over_since >= $1 ORDER BY id", {since},
                     [&](const Row& row) { bodies.emplace_back(row.bytes(0)); });
  std::vector<model::Incident> incidents(bodies.size());
  for_each_in_parallel(bodies.size(), [&](size_t at) { incidents[at] = incident_from(bodies[at]); });
  std::ranges::stable_sort(incidents, {},
                           [](const model::Incident& i) { return std::pair(i.opened_at, i.latest.first_seen); });
  return incidents;
}

std::optional<model::Incident> Store::load_incident(std::string_view id) {
  std::optional<model::Incident> incident;
  connection_->query("SELECT body FROM incidents WHERE id = $1", {id},
                     [&](const Row& row) { incident = incident_from(row.bytes(0)); });
  return incident;
}

void Store::save_incident(const model::Incident& incident) {
  const bool finished = incident.is_over() && incident.told.empty();
  const Time over_since = finished ? std::max(incident.state_since, incident.latest.last_seen) : 0;
  connection_->execute(
      "INSERT INTO incidents VALUES ($1, $2, $3) "
      "ON CONFLICT (id) DO UPDATE SET over_since = excluded.over_since, body = excluded.body",
      {incident.id, over_since, to_document(incident)});
}

}  // namespace flakecast::store
