#include "dispatch/planning.hpp"

namespace flakecast {
namespace {

/// An incident, and what holds for it whichever sink is being considered.
struct Matter {
  Incident* incident;
  Audience audience{};
  bool muted = false;
  bool stands_alone = false;  ///< no other incident speaks for it
  bool missed = false;        ///< it came and went between two scans, not long ago
  std::string_view update{};  ///< what has changed for those who know of it

  News news(std::string_view event = {}, std::string_view change = {}) const {
    return {incident, &audience.owners, event, change};
  }
};

class Planner {
 public:
  Planner(std::span<Incident> incidents, const PlanRequest& request)
      : request_(request), writer_(request.now, request.alerts_so_far, request.dashboard) {
    matters_.reserve(incidents.size());
    for (Incident& incident : incidents) matters_.push_back(consider(incident));
  }

  /// `marks` is null for a sink that has not had its backlog.
  void plan_for(const ConfiguredSink& sink, DigestMarks* marks) {
    std::vector<News> news;
    for (const Matter& matter : matters_) {
      if (const std::optional<News> item = tell(sink.name, matter, marks == nullptr)) news.push_back(*item);
    }
    if (!marks && sink.takes("digest")) add_digest_only_backlog(sink.name, news);

    const bool is_storm = std::ssize(news) > request_.alerting.storm;
    if (sink.takes("digest") && !news.empty() && (!marks || is_storm)) {
      plan.alerts.push_back(writer_.digest(sink.name, marks ? "storm" : "backlog", news));
    } else if (sink.takes("incident")) {
      for (const News& item : news) plan.alerts.push_back(writer_.incident(sink.name, item));
    }
    if (marks && sink.takes("digest")) {
      plan_digest(sink.name, Pace::daily, request_.alerting.daily, marks->daily);
      plan_digest(sink.name, Pace::weekly, request_.alerting.weekly, marks->weekly);
    }
    if (sink.takes("heartbeat")) plan_heartbeat(sink.name);
  }

  /// A sink that has left the config is owed nothing.
  void forget_other_sinks() {
    for (const Matter& matter : matters_) {
      std::erase_if(matter.incident->told, [&](const std::string& name) {
        return std::ranges::find(request_.sinks, name, &ConfiguredSink::name) == request_.sinks.end();
      });
    }
  }

  Plan plan;

 private:
  Matter consider(Incident& incident) const {
    const Sighting& latest = incident.latest;
    Matter matter{&incident, request_.router.audience_of(latest), incident.is_muted(request_.now),
                  incident.explained_by.empty() && incident.merged_into.empty()};
    if (incident.is_over() && matter.muted) incident.heard = true;
    matter.missed = incident.is_over() && latest.resolved && !incident.heard &&
                    request_.now - latest.last_seen <= request_.alerting.incidents.reopen;
    if (incident.state == Incident::State::open && !incident.acknowledged) matter.update = update_of(incident);
    return matter;
  }

  std::string_view update_of(const Incident& incident) const {
    if (const auto change = request_.changes.find(incident.id); change != request_.changes.end()) {
      return change->second == Change::worse ? "worse" : "wider";
    }
    const int64_t every = request_.alerting.remind[static_cast<size_t>(incident.latest.severity)];
    return every && request_.now - incident.told_at >= every ? "reminder" : "";
  }

  /// What the sink should hear of this matter now, which is noted as told.
  std::optional<News> tell(const std::string& sink, const Matter& matter, bool is_backlog) const {
    Incident& incident = *matter.incident;
    if (matter.muted) return std::nullopt;
    const bool knows = incident.told.contains(sink);
    const bool routed = matter.stands_alone && matter.audience.has(sink, Pace::at_once);
    std::optional<News> news;
    if (incident.is_over()) {
      if (knows || (routed && matter.missed && !is_backlog)) news = matter.news("resolved");
      incident.told.erase(sink);
    } else if (knows) {
      if (matter.stands_alone && !matter.update.empty()) news = matter.news("updated", matter.update);
    } else if (routed && incident.state == Incident::State::open) {
      news = matter.news("opened", incident.reopened ? "reopened" : "");
      incident.told.insert(sink);
    }
    if (news) {
      incident.heard = true;
      incident.told_at = request_.now;
    }
    return news;
  }

  static bool is_listed(const Matter& matter, const std::string& sink, Pace pace) {
    return !matter.muted && matter.stands_alone && matter.audience.has(sink, pace);
  }

  void add_digest_only_backlog(const std::string& sink, std::vector<News>& news) const {
    for (const Matter& matter : matters_) {
      const bool in_digests = is_listed(matter, sink, Pace::daily) || is_listed(matter, sink, Pace::weekly);
      const Incident& incident = *matter.incident;
      if (in_digests && !incident.is_over() && !incident.told.contains(sink)) news.push_back(matter.news());
    }
  }

  /// Of what is open, and what has ended since the last one.
  void plan_digest(const std::string& sink, Pace pace, const Schedule& schedule, Time& last) {
    last = std::min(last, request_.now);
    if (request_.now < schedule.next(last)) return;
    std::vector<News> news;
    for (const Matter& matter : matters_) {
      const Incident& incident = *matter.incident;
      if (is_listed(matter, sink, pace) && (!incident.is_over() || incident.state_since > last)) {
        news.push_back(matter.news());
      }
    }
    if (!news.empty()) plan.alerts.push_back(writer_.digest(sink, pace == Pace::daily ? "daily" : "weekly", news));
    last = request_.now;
  }

  void plan_heartbeat(const std::string& sink) {
    std::vector<News> news;
    for (const Matter& matter : matters_) {
      if (!matter.muted && matter.incident->told.contains(sink)) news.push_back(matter.news());
    }
    plan.heartbeats.push_back(writer_.heartbeat(sink, news));
  }

  const PlanRequest& request_;
  AlertWriter writer_;
  std::vector<Matter> matters_;
};

}  // namespace

Plan plan_alerts(std::span<Incident> incidents, std::map<std::string, DigestMarks>& marks, const PlanRequest& request) {
  Planner planner(incidents, request);
  planner.forget_other_sinks();
  for (const ConfiguredSink& sink : request.sinks) {
    const auto known = marks.find(sink.name);
    planner.plan_for(sink, known == marks.end() ? nullptr : &known->second);
    if (request.has_history) marks.try_emplace(sink.name, DigestMarks{request.now, request.now});
  }
  return std::move(planner.plan);
}

}  // namespace flakecast
