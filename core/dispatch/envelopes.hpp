// Writes the JSON that sinks get. docs/sinks.md describes it.
#pragma once

#include <span>

#include "dispatch/router.hpp"
#include "model/alert.hpp"
#include "model/incident.hpp"

namespace flakecast::dispatch {

/// Something to say of one incident.
struct IncidentNotice {
  const model::Incident* incident;
  const Audience* audience;
  std::string_view event{};   ///< opened, updated or resolved
  std::string_view change{};  ///< reopened, worse, wider, reminder, test or a QuarantineChange; may be empty
};

class AlertWriter {
 public:
  /// `serial` must grow from scan to scan by at least the alerts queued, which keeps ids apart within one second.
  /// With the dashboard's address, each finding links to its page.
  AlertWriter(Time now, int64_t serial, std::string_view dashboard = {})
      : now_(now), serial_(serial), dashboard_(dashboard) {}

  model::Alert incident(const std::string& sink, const IncidentNotice& notice);
  /// Lists the open incidents first, and the gravest of those.
  model::Alert digest(const std::string& sink, std::string_view reason, std::vector<IncidentNotice> notice);
  model::Alert heartbeat(const std::string& sink, std::span<const IncidentNotice> notice) const;

 private:
  std::string next_id(const std::string& sink, std::string_view about);

  Time now_;
  int64_t serial_;
  std::string dashboard_;
};

/// An alert about a made-up incident, marked as a test.
model::Alert sample_alert(const std::string& sink, Time now);

}  // namespace flakecast::dispatch
