#include "engine/incident_update.hpp"

#include <flakecast/time.hpp>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "dispatch/resending.hpp"
#include "engine/ingesting.hpp"
#include "engine/quarantining.hpp"
#include "engine/sinks.hpp"
#include "incidents/future_times.hpp"
#include "incidents/sink_findings.hpp"
#include "incidents/source_health.hpp"
#include "incidents/summaries.hpp"
#include "model/clock.hpp"

namespace flakecast::engine {
namespace {

bool is_clock_behind(store::Store& store, Time now) {
  return store.load_scan_state().last_scan > model::latest_stored_time(now) && !store.newest_record_until(now) &&
         store.count_records_after(now) > 0;
}

/// It hashes the reds at the first call, since few scans make one.
std::function<bool(uint64_t)> by_chance_test(const History& history) {
  return [&history, others = std::make_shared<std::optional<std::unordered_set<uint64_t>>>()](uint64_t red) {
    if (!*others) {
      std::unordered_set<uint64_t>& hashes = others->emplace();
      for (const Verdict& verdict : history.verdicts()) {
        if (verdict.cause != cause::flaky && verdict.cause != cause::infra)
          hashes.insert(incidents::identity_hash(history, history.record(verdict.record)));
      }
    }
    return !(*others)->contains(red);
  };
}

dispatch::QuarantineChange news_of(const Finding& finding, const QuarantineNews& news) {
  const auto found = news.find(finding.key);
  return finding.role == Role::flakiness && found != news.end() ? found->second : dispatch::QuarantineChange::none;
}

void put_open_first(std::vector<model::ReportedFinding>& findings) {
  std::ranges::stable_sort(findings, std::greater(),
                           [](const Finding& finding) { return std::pair(!finding.resolved, finding.severity); });
}

/// A finding takes its incident's id, start and cost. The incident keeps the finding's JSON, unless the tracker has
/// kept that of its end, which the finding then repeats.
void join_findings(const Task& task, analysis::Analysis& analysis, std::span<const std::string> ids,
                   std::vector<model::Incident>& incidents) {
  std::map<std::string_view, model::Incident*> by_id;
  for (model::Incident& incident : incidents) by_id[incident.id] = &incident;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].empty()) continue;
    model::Incident& incident = *by_id.at(ids[i]);
    model::ReportedFinding& finding = analysis.findings[i];
    finding.id = incident.id;
    finding.first_seen = incident.first_seen;
    finding.cost = incident.cost;
    if (incident.is_over() && incident.resolution == Resolution::by_hand && !finding.resolved) {
      finding.resolved = true;
      finding.resolution = incident.resolution;
      finding.ended_at = incident.ended_at();
      finding.advice.clear();
    }
    if (incident.latest.json.empty()) {
      incident.latest.json = task.settings().encoders.finding(finding, analysis.history());
    } else {
      finding.title = incident.latest.title;
      finding.ended_at = incident.latest.ended_at;
      finding.details = nlohmann::json::parse(incident.latest.json).value("details", finding.details);
    }
  }
  put_open_first(analysis.findings);
}

}  // namespace

IncidentUpdate follow_incidents(Task& task, analysis::Analysis& analysis, SourceReports fetched) {
  const auto reports = fetched.value_or(std::span<const model::SourceReport>());
  store::Store& store = task.store(store::Access::read);
  const config::IncidentPolicy& policy = task.config().alerting.incidents;
  const History& history = analysis.history();
  const Time window_start = task.window_start(history.now());
  IncidentUpdate update{store.load_scan_state(), task.incidents(window_start - policy.reopen)};
  update.incidents = update.before;
  incidents::repair_future_times(update.state, update.incidents, history.now(),
                                 model::latest_stored_time(history.now()));
  // An earlier release stored no roles.
  for (model::Incident& incident : update.incidents) {
    if (incident.latest.role == Role::cause) incident.latest.role = task.plugins().role_of(incident.latest.kind);
  }

  const QuarantineNews news = follow_quarantine(task, analysis);
  std::ranges::move(incidents::check_sources(reports, update.state.sources, policy, history.now()),
                    std::back_inserter(analysis.findings));
  if (!task.is_confined())
    std::ranges::move(incidents::check_sinks(health_of_sinks(task.config(), store), history.now(), std::time(nullptr)),
                      std::back_inserter(analysis.findings));
  put_open_first(analysis.findings);
  std::vector<model::FindingSummary> summaries;
  summaries.reserve(analysis.findings.size());
  for (const model::ReportedFinding& finding : analysis.findings) {
    summaries.push_back(incidents::summary_of(finding, history));
    // News of a test in quarantine brings back an incident that was over, as a new red does.
    if (news_of(finding, news) >= dispatch::QuarantineChange::quarantined) summaries.back().last_seen = history.now();
  }

  incidents::ScanContext context{history.now(), window_start, update.state.last_scan == 0,
                                 incidents::data_gaps_of(reports, update.state.sources, policy, history.now())};
  if (!fetched) context.data_gaps = {.everything = true, .sources = true};
  // A look at less than the window cannot tell that a cause is over.
  context.data_gaps.everything |= task.scope().since > history.now() - task.config().window;
  for (const model::Problem& problem : task.diagnostics().problems) context.data_gaps.detectors.insert(problem.plugin);
  context.is_by_chance = by_chance_test(history);
  incidents::Tracked tracked = incidents::track_incidents(update.incidents, summaries, policy, context);
  join_findings(task, analysis, tracked.ids, update.incidents);
  for (const model::ReportedFinding& finding : analysis.findings)
    update.quarantine[finding.id] = news_of(finding, news);
  for (model::Incident& incident : update.incidents) {
    const auto change = update.quarantine.find(incident.id);
    if (change != update.quarantine.end() && change->second == dispatch::QuarantineChange::released)
      incidents::end_hold(incident, history.now());
  }
  update.changes = std::move(tracked.changes);
  return update;
}

std::optional<IncidentUpdate> plan_update(Task& task, analysis::Analysis& analysis, SourceReports reports,
                                          const dispatch::Router& router,
                                          std::span<const dispatch::ConfiguredSink> sinks) {
  IncidentUpdate update = follow_incidents(task, analysis, reports);
  const Time now = analysis.history().now();
  if (task.settings().now && now < update.state.last_scan) {
    task.add_note(fmt::format("incidents were left as they are, since a scan as of {} has already been made",
                              format_time(update.state.last_scan)));
    return std::nullopt;
  }
  store::Store& store = task.store(store::Access::read);
  if (is_clock_behind(store, now)) {
    task.add_problem({.reason = fmt::format("incidents were left as they are, since the clock says {}, which is before "
                                            "the last scan and before every record",
                                            format_time(now))});
    return std::nullopt;
  }
  if (!analysis.history().records().empty()) update.state.last_scan = now;
  dispatch::PlanRequest request{task.config().alerting,
                                router,
                                sinks,
                                update.changes,
                                now,
                                store.alerts_so_far(),
                                update.state.last_scan != 0,
                                task.config().serving.url,
                                update.quarantine};
  const std::vector<model::Alert> missed =
      dispatch::plan_missed(update.incidents, store.load_sinks_health(), request, std::time(nullptr));
  request.alerts_so_far += std::ssize(missed);
  update.plan = dispatch::plan_alerts(update.incidents, update.state.sinks, request);
  update.plan.alerts.insert(update.plan.alerts.begin(), missed.begin(), missed.end());
  return update;
}

void save_update(Task& task, const analysis::Analysis& analysis, const IncidentUpdate& update) {
  store::Store& store = task.store(store::Access::write);
  for (size_t i = 0; i < update.incidents.size(); ++i) {
    if (i >= update.before.size() || update.incidents[i] != update.before[i]) store.save_incident(update.incidents[i]);
  }
  for (const model::Alert& alert : update.plan.alerts) store.queue_alert(alert);
  for (const auto& [scope, state] : analysis.detector_states) store.save_state(scope, state);
  if (const Time since = retained_since(task)) store.forget_before(since);
  store.save_scan_state(update.state);
}

model::Incident amend_incident(Task& task, std::string_view id, const std::function<void(model::Incident&)>& change) {
  store::Store& store = task.existing_store(store::Access::write);
  std::vector<model::Incident> found;
  store.transaction([&] {
    found = task.incidents();
    std::erase_if(found, [&](const model::Incident& incident) { return id.empty() || !incident.id.starts_with(id); });
    if (found.empty()) throw Error(R"(there is no incident "{}"; `flakecast incidents --all` lists them)", id);
    if (found.size() > 1) throw Error(R"({} incidents start with "{}")", found.size(), id);
    // What a confined task is shown may lack something.
    model::Incident whole = store.load_incident(found.front().id).value_or(found.front());
    change(whole);
    store.save_incident(whole);
    store.increment(store::Store::Counter::edits);
    change(found.front());
  });
  return found.front();
}

}  // namespace flakecast::engine
