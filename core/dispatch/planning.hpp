// Works out what each sink has yet to hear. No I/O, and no clock.
#pragma once

#include "dispatch/envelopes.hpp"
#include "dispatch/router.hpp"
#include "dispatch/sink.hpp"

namespace flakecast::dispatch {

/// What the quarantine has to say of an incident's tests. Where they differ, the greatest is told.
enum class QuarantineChange {
  none,
  on_time,  ///< they are within their deadlines, so no reminder is due
  released,
  quarantined,
  not_fixed,
  overdue,
};

struct PlanRequest {
  const config::Alerting& alerting;
  const Router& router;
  std::span<const ConfiguredSink> sinks;
  const model::Changes& changes;
  Time now = 0;
  int64_t alerts_so_far = 0;
  bool has_history = true;       ///< false while the store is empty, and so the backlog is still to come
  std::string_view dashboard{};  ///< its public address, if it has one
  std::map<std::string, QuarantineChange> quarantine{};  ///< by the incident's id
};

struct Plan {
  std::vector<model::Alert> alerts;      ///< to be queued, in this order
  std::vector<model::Alert> heartbeats;  ///< to be sent once, or not at all
};

/// Notes in `incidents` and `marks` what it has planned, so all three must be saved together.
Plan plan_alerts(std::span<model::Incident> incidents, std::map<std::string, model::DigestMarks>& marks,
                 const PlanRequest& request);

}  // namespace flakecast::dispatch
