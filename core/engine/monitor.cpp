#include "engine/monitor.hpp"

#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "engine/job_intake.hpp"
#include "engine/run_topic.hpp"
#include "engine/share_intake.hpp"
#include "engine/sinks.hpp"
#include "incidents/sightings.hpp"
#include "incidents/source_health.hpp"
#include "report/json.hpp"

namespace flakecast {

Time Monitor::retained_since() const {
  // A mistyped --now must not empty the store.
  return config_.retention ? std::min(engine_.now(), std::time(nullptr)) - config_.retention : 0;
}

StoreIntake Monitor::store_intake() { return {engine_.store(Access::write), {.since = retained_since()}}; }

Ingested Monitor::ingest(const fc_table* identity) {
  StoreIntake intake = store_intake();
  JobIntake job(intake, identity);
  const size_t problems_before = engine_.diagnostics().problems.size();
  engine_.read(job, identity);
  const int64_t merged = job.finish(engine_.diagnostics().problems.size() == problems_before);
  Ingested counts = intake.finish();
  counts.read += merged;
  return counts;
}

Ingested Monitor::ingest(const Table& records) {
  StoreIntake intake = store_intake();
  intake.keep(records, {}, {});
  return intake.finish();
}

Round Monitor::scan() {
  // Mistakes in the config come out before anything is changed.
  const Router router(config_.alerting);
  const std::vector<ConfiguredSink> sinks = configure_sinks(engine_, SinkOptions::resolved);
  const Lock lock = engine_.store(Access::write).lock_scans();
  Round round = conclude(fetch_all(), router, sinks);
  round.deliveries = deliver(sinks, round.heartbeats.messages);
  return round;
}

Round Monitor::scan_and_queue() {
  const Router router(config_.alerting);
  const std::vector<ConfiguredSink> sinks = configure_sinks(engine_, SinkOptions::unread);
  const Lock lock = engine_.store(Access::write).lock_scans();
  return conclude(fetch_all(), router, sinks);
}

void Monitor::finish_fetching(StoreIntake& intake) const {
  intake.finish();
  // A source that was cut short has neither failed nor shown all there is.
  if (engine_.is_stopped()) throw Error("the scan was stopped; what it had read is stored");
}

std::vector<SourceReport> Monitor::fetch_all() {
  StoreIntake intake = store_intake();
  std::vector<SourceReport> reports = engine_.read(intake);
  finish_fetching(intake);
  return reports;
}

std::vector<std::string> Monitor::shared_sources() const {
  std::vector<std::string> scopes;
  for (const PluginConfig& source : config_.sources) {
    if (source.enabled) scopes.push_back(source_scope(engine_.plugins(), source));
  }
  return scopes;
}

FetchedShare Monitor::fetch(const Share& share) {
  const auto source = std::ranges::find_if(config_.sources, [&](const PluginConfig& candidate) {
    return candidate.enabled && source_scope(engine_.plugins(), candidate) == share.source;
  });
  // As when a new config reaches the workers one by one. To leave the share might leave the round open for ever.
  if (source == config_.sources.end()) {
    const std::string failure = fmt::format("{} is in another worker's config, and not in this one's", share.source);
    engine_.complain({.reason = failure});
    return {{.scope = share.source, .title = share.source, .failure = failure, .failed_whole = true}};
  }
  StoreIntake stored = store_intake();
  ShareIntake intake(stored, engine_.store(Access::write), share.repo);
  const size_t problems_before = engine_.diagnostics().problems.size();
  SourceReport report = engine_.read(*source, intake);
  for (const Problem& problem : std::span(engine_.diagnostics().problems).subspan(problems_before))
    report.problems.push_back(to_string(problem));
  finish_fetching(stored);
  return {std::move(report), intake.repos_left()};
}

std::optional<Round> Monitor::conclude_round() {
  const Router router(config_.alerting);
  const std::vector<ConfiguredSink> sinks = configure_sinks(engine_, SinkOptions::unread);
  Store& store = engine_.store(Access::write);
  const Lock lock = store.try_lock_scans();
  if (!lock || !store.rounds().status().awaits_analysis()) return std::nullopt;
  const std::vector<SourceReport> reports = store.rounds().reports();
  for (const SourceReport& report : reports) {
    for (const std::string& problem : report.problems) engine_.complain({.reason = problem});
  }
  return conclude(reports, router, sinks, [&] { store.rounds().end(std::time(nullptr)); });
}

Round Monitor::conclude(std::span<const SourceReport> reports, const Router& router,
                        std::span<const ConfiguredSink> sinks, const std::function<void()>& also) {
  Store& store = engine_.store(Access::write);
  Collector records;
  Round round{engine_.scan(engine_.with_window(records))};
  round.sources_failed = std::ranges::any_of(reports, [](const SourceReport& r) { return !r.failure.empty(); });
  std::optional<Step> step;
  store.transaction([&] {
    step = advance(round.analysis, reports, router, sinks);
    if (step) save(*step);
    round.heartbeats.alerts_so_far = store.alerts_so_far();
    if (also) also();
  });
  if (step) {
    round.incidents = std::move(step->incidents);
    round.alerts = std::move(step->plan.alerts);
    round.heartbeats.messages = std::move(step->plan.heartbeats);
  }
  if (step) tell_of_runs(engine_, round.analysis, sinks);
  return round;
}

Round Monitor::rehearse() {
  const Router router(config_.alerting);
  const std::vector<ConfiguredSink> sinks = configure_sinks(engine_, SinkOptions::unread);
  Collector records;
  MemoryIntake intake(records, &engine_.store(Access::read));
  const std::vector<SourceReport> reports = engine_.read(intake);
  Round round{engine_.scan(engine_.with_window(records))};
  if (std::optional<Step> step = advance(round.analysis, reports, router, sinks)) {
    round.incidents = std::move(step->incidents);
    round.alerts = std::move(step->plan.alerts);
  }
  return round;
}

void Monitor::name_findings(Analysis& analysis) { track(analysis, {}); }

Monitor::Step Monitor::track(Analysis& analysis, std::span<const SourceReport> reports) {
  Store& store = engine_.store(Access::read);
  const IncidentPolicy& policy = config_.alerting.incidents;
  const History history = analysis.history();
  const Time window_start = engine_.window_start(history.now());
  Step step{store.load_ledger(), store.load_incidents(window_start - policy.reopen)};
  step.incidents = step.before;

  std::ranges::move(check_sources(reports, step.ledger.sources, policy, history.now()),
                    std::back_inserter(analysis.findings));
  std::ranges::stable_sort(analysis.findings, std::greater(),
                           [](const Finding& finding) { return std::pair(!finding.resolved, finding.severity); });
  std::vector<Sighting> sightings;
  sightings.reserve(analysis.findings.size());
  for (const ReportedFinding& finding : analysis.findings) {
    sightings.emplace_back(sighting_of(finding, history)).json = finding_for_alerts(finding, history);
  }

  ScanContext context{history.now(), window_start, step.ledger.last_scan == 0,
                      blind_spots_of(reports, step.ledger.sources, policy, history.now())};
  // A look at less than the window cannot tell that a cause is over.
  context.blind_spots.everything |= engine_.settings().since > history.now() - config_.window;
  for (const Problem& problem : engine_.diagnostics().problems) context.blind_spots.detectors.insert(problem.plugin);
  Tracked tracked = track_incidents(step.incidents, sightings, policy, context);
  for (size_t i = 0; i < sightings.size(); ++i) analysis.findings[i].id = tracked.ids[i];
  step.changes = std::move(tracked.changes);
  return step;
}

std::optional<Monitor::Step> Monitor::advance(Analysis& analysis, std::span<const SourceReport> reports,
                                              const Router& router, std::span<const ConfiguredSink> sinks) {
  Step step = track(analysis, reports);
  const Time now = analysis.history().now();
  if (engine_.settings().now && now < step.ledger.last_scan) {
    engine_.note(fmt::format("incidents were left as they are, since a scan as of {} has already been made",
                             format_time(step.ledger.last_scan)));
    return std::nullopt;
  }
  if (!analysis.history().records().empty()) step.ledger.last_scan = now;
  step.plan =
      plan_alerts(step.incidents, step.ledger.sinks,
                  {config_.alerting, router, sinks, step.changes, now, engine_.store(Access::read).alerts_so_far(),
                   step.ledger.last_scan != 0, config_.serving.url});
  return step;
}

void Monitor::save(const Step& step) {
  Store& store = engine_.store(Access::write);
  for (size_t i = 0; i < step.incidents.size(); ++i) {
    if (i >= step.before.size() || step.incidents[i] != step.before[i]) store.save_incident(step.incidents[i]);
  }
  for (const Alert& alert : step.plan.alerts) store.queue_alert(alert);
  for (const auto& [scope, state] : engine_.detector_states()) store.save_state(scope, state);
  store.save_ledger(step.ledger);
  if (config_.retention) store.forget_before(retained_since());
}

std::vector<DeliveryReport> Monitor::deliver(std::string_view sink, std::span<const Alert> heartbeats) {
  const ConfiguredSink configured = configure_sink(engine_, std::string(sink), SinkOptions::resolved);
  return deliver(std::span(&configured, 1), heartbeats);
}

std::vector<DeliveryReport> Monitor::deliver(std::span<const ConfiguredSink> sinks, std::span<const Alert> heartbeats) {
  const Settings& settings = engine_.settings();
  settings.progress("sending alerts");
  std::vector<DeliveryReport> reports =
      deliver_alerts(engine_.store(Access::write),
                     {sinks, heartbeats, {engine_.now(), config_.alerting.timeout, settings.stop}, settings.backs_off});
  for (const DeliveryReport& report : reports) {
    for (const std::string& failure : report.failures) {
      engine_.complain({.reason = fmt::format("sink {}: {}", report.sink, failure)});
    }
    if (report.waiting) {
      engine_.complain({.reason = fmt::format("sink {}: {} waiting", report.sink,
                                              counted(report.waiting, "alert is", "alerts are"))});
    }
  }
  return reports;
}

std::vector<Incident> Monitor::incidents() { return engine_.existing_store(Access::read).load_incidents(); }

Incident Monitor::amend(std::string_view id, const std::function<void(Incident&)>& change) {
  Store& store = engine_.existing_store(Access::write);
  std::vector<Incident> found;
  store.transaction([&] {
    found = store.load_incidents();
    std::erase_if(found, [&](const Incident& incident) { return id.empty() || !incident.id.starts_with(id); });
    if (found.empty()) throw Error(R"(there is no incident "{}"; `flakecast incidents --all` lists them)", id);
    if (found.size() > 1) throw Error(R"({} incidents start with "{}")", found.size(), id);
    change(found.front());
    store.save_incident(found.front());
  });
  return found.front();
}

}  // namespace flakecast
