#include "dispatch/planning.hpp"

#include "dispatch/resending.hpp"

namespace flakecast::dispatch {
namespace {

/// An incident, and what holds for it whichever sink is being considered.
struct RoutedIncident {
  model::Incident* incident;
  Audience audience{};
  bool muted = false;
  bool stands_alone = false;  ///< it is confirmed, and no other incident speaks for it
  bool missed = false;        ///< it came and went between two scans, not long ago
  std::string_view update{};  ///< what has changed for those who know of it
  bool enters_quarantine = false;

  IncidentNotice notice(std::string_view event = {}, std::string_view change = {}) const {
    return {incident, &audience, event, change};
  }
};

class Planner {
 public:
  Planner(std::span<model::Incident> incidents, const PlanRequest& request)
      : request_(request), writer_(request.now, request.alerts_so_far, request.dashboard) {
    routed_.reserve(incidents.size());
    for (model::Incident& incident : incidents) routed_.push_back(consider(incident));
  }

  /// `marks` is null for a sink that has not had its backlog.
  void plan_for(const ConfiguredSink& sink, model::DigestMarks* marks) {
    std::vector<IncidentNotice> notice;
    for (const RoutedIncident& routed : routed_) {
      if (const std::optional<IncidentNotice> item = tell(sink.name, routed, marks == nullptr)) notice.push_back(*item);
    }
    if (!marks && sink.takes("digest")) add_digest_only_backlog(sink.name, notice);

    const bool is_storm = std::ssize(notice) > request_.alerting.storm;
    if (sink.takes("digest") && !notice.empty() && (!marks || is_storm)) {
      plan.alerts.push_back(writer_.digest(sink.name, marks ? "storm" : "backlog", notice));
    } else if (sink.takes("incident")) {
      for (const IncidentNotice& item : notice) plan.alerts.push_back(writer_.incident(sink.name, item));
    }
    if (marks && sink.takes("digest")) {
      plan_digest(sink.name, config::Pace::daily, request_.alerting.daily, marks->daily);
      plan_digest(sink.name, config::Pace::weekly, request_.alerting.weekly, marks->weekly);
    }
    if (sink.takes("heartbeat")) plan_heartbeat(sink.name);
  }

  /// A sink that has left the config is owed nothing.
  void forget_other_sinks() {
    for (const RoutedIncident& routed : routed_) {
      std::erase_if(routed.incident->told, [&](const std::string& name) {
        return std::ranges::find(request_.sinks, name, &ConfiguredSink::name) == request_.sinks.end();
      });
    }
  }

  Plan plan;

 private:
  RoutedIncident consider(model::Incident& incident) const {
    const model::FindingSummary& latest = incident.latest;
    RoutedIncident routed{&incident, audience_among(request_.sinks, request_.router, latest),
                          incident.is_muted(request_.now),
                          incident.confirmed && incident.explained_by.empty() && incident.merged_into.empty()};
    if (incident.is_over() && routed.muted) incident.heard = true;
    routed.missed = incident.is_over() && latest.resolved && !incident.heard &&
                    request_.now - latest.last_seen <= request_.alerting.incidents.reopen;
    const auto found = request_.quarantine.find(incident.id);
    const QuarantineChange quarantine = found == request_.quarantine.end() ? QuarantineChange::none : found->second;
    if (quarantine > QuarantineChange::on_time) {
      static constexpr auto kWords =
          std::to_array<std::string_view>({"", "", "released", "quarantined", "not_fixed", "overdue"});
      routed.update = kWords[static_cast<size_t>(quarantine)];
      // A graver incident may explain the reds, but it does not say that a test is left out.
      routed.stands_alone = incident.confirmed && incident.merged_into.empty();
      routed.enters_quarantine = quarantine == QuarantineChange::quarantined;
    } else if (incident.is_open() && !incident.acknowledged) {
      routed.update = update_of(incident);
      if (quarantine == QuarantineChange::on_time && routed.update == "reminder") routed.update = {};
    }
    return routed;
  }

  std::string_view update_of(const model::Incident& incident) const {
    if (const auto change = request_.changes.find(incident.id); change != request_.changes.end()) {
      return change->second == model::Change::worse ? "worse" : "wider";
    }
    const int64_t every = request_.alerting.remind[static_cast<size_t>(incident.latest.severity)];
    const int64_t least = incident.latest.role == Role::flakiness ? request_.alerting.least_flaky_remind : 0;
    return every && request_.now - incident.told_at >= std::max(every, least) ? "reminder" : "";
  }

  /// What the sink should hear of this matter now, which is noted as told.
  std::optional<IncidentNotice> tell(const std::string& sink, const RoutedIncident& routed, bool is_backlog) const {
    model::Incident& incident = *routed.incident;
    if (routed.muted) return std::nullopt;
    if (incident.missed_by.contains(sink)) return std::nullopt;  // plan_missed tells it
    const bool knows = incident.told.contains(sink);
    const bool is_wanted = routed.stands_alone && routed.audience.has(sink, config::Pace::at_once);
    std::optional<IncidentNotice> notice;
    if (incident.is_over()) {
      if (knows || (is_wanted && routed.missed && !is_backlog)) notice = routed.notice("resolved", routed.update);
      incident.told.erase(sink);
    } else if (knows) {
      if (routed.stands_alone && !routed.update.empty()) notice = routed.notice("updated", routed.update);
    } else if (is_wanted && incident.is_open()) {
      notice = routed.notice("opened", routed.enters_quarantine ? routed.update : incident.reopened ? "reopened" : "");
      incident.told.insert(sink);
    }
    if (notice) {
      incident.heard = true;
      incident.told_at = request_.now;
    }
    return notice;
  }

  static bool is_listed(const RoutedIncident& routed, const std::string& sink, config::Pace pace) {
    return !routed.muted && routed.stands_alone && routed.audience.has(sink, pace);
  }

  void add_digest_only_backlog(const std::string& sink, std::vector<IncidentNotice>& notice) const {
    for (const RoutedIncident& routed : routed_) {
      const bool in_digests =
          is_listed(routed, sink, config::Pace::daily) || is_listed(routed, sink, config::Pace::weekly);
      const model::Incident& incident = *routed.incident;
      if (in_digests && incident.is_open() && !incident.told.contains(sink)) notice.push_back(routed.notice());
    }
  }

  /// Of what is open, and what has ended since the last one.
  void plan_digest(const std::string& sink, config::Pace pace, const config::Schedule& schedule, Time& last) {
    last = std::min(last, request_.now);
    if (request_.now < schedule.next(last)) return;
    std::vector<IncidentNotice> notice;
    for (const RoutedIncident& routed : routed_) {
      const model::Incident& incident = *routed.incident;
      if (is_listed(routed, sink, pace) &&
          (incident.is_open() || (incident.is_over() && incident.state_since > last))) {
        notice.push_back(routed.notice());
      }
    }
    if (!notice.empty())
      plan.alerts.push_back(writer_.digest(sink, pace == config::Pace::daily ? "daily" : "weekly", notice));
    last = request_.now;
  }

  void plan_heartbeat(const std::string& sink) {
    std::vector<IncidentNotice> notice;
    for (const RoutedIncident& routed : routed_) {
      if (!routed.muted && routed.incident->told.contains(sink)) notice.push_back(routed.notice());
    }
    plan.heartbeats.push_back(writer_.heartbeat(sink, notice));
  }

  const PlanRequest& request_;
  AlertWriter writer_;
  std::vector<RoutedIncident> routed_;
};

}  // namespace

Plan plan_alerts(std::span<model::Incident> incidents, std::map<std::string, model::DigestMarks>& marks,
                 const PlanRequest& request) {
  Planner planner(incidents, request);
  planner.forget_other_sinks();
  for (const ConfiguredSink& sink : request.sinks) {
    const auto known = marks.find(sink.name);
    planner.plan_for(sink, known == marks.end() ? nullptr : &known->second);
    if (request.has_history) marks.try_emplace(sink.name, model::DigestMarks{request.now, request.now});
  }
  return std::move(planner.plan);
}

}  // namespace flakecast::dispatch
