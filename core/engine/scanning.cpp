#include "engine/scanning.hpp"

#include <ctime>

#include "engine/analysing.hpp"
#include "engine/incident_update.hpp"
#include "engine/ingesting.hpp"
#include "engine/reading.hpp"
#include "engine/run_topic.hpp"
#include "engine/shared_verdicts.hpp"
#include "engine/sinks.hpp"

namespace flakecast::engine {
namespace {

class Scan {
 public:
  /// Mistakes in the routes and the sinks come out here, before anything is changed.
  Scan(Task& task, SinkOptions options)
      : task_(task), router_(task.config().alerting), sinks_(configure_sinks(task, options)) {}

  std::vector<model::SourceReport> fetch() const {
    StoreIntake intake = store_intake(task_);
    std::vector<model::SourceReport> reports = read_sources(task_, intake);
    finish_fetching(task_, intake);
    return reports;
  }

  /// Saves the outcome together with whatever `also` writes. Needs the lock on scans.
  ScanOutcome analyse_and_save(SourceReports reports, verdict::VerdictCache* cache = nullptr,
                               const std::function<void()>& also = {}) const {
    store::Store& store = task_.store(store::Access::write);
    model::Collector records;
    ScanOutcome outcome{analyse(task_, with_window(task_, records), {}, {.cache = cache})};
    outcome.sources_failed =
        reports && std::ranges::any_of(*reports, [](const model::SourceReport& r) { return !r.failure.empty(); });
    std::optional<IncidentUpdate> update;
    store.transaction([&] {
      update = plan_update(task_, outcome.analysis, reports, router_, sinks_);
      if (update) save_update(task_, outcome.analysis, *update);
      outcome.news.alerts_so_far = store.alerts_so_far();
      if (also) also();
    });
    if (!update) return outcome;
    take_over(std::move(*update), outcome);
    outcome.news.runs = run_messages(task_, outcome.analysis, sinks_);
    outcome.news.as_of = outcome.analysis.history().now();
    return outcome;
  }

  ScanOutcome fetch_and_save() const {
    const store::Lock lock = task_.store(store::Access::write).lock_scans();
    return analyse_and_save(fetch());
  }

  ScanOutcome dry_run() const {
    model::Collector records;
    MemoryIntake intake(records, &task_.store(store::Access::read));
    const std::vector<model::SourceReport> reports = read_sources(task_, intake);
    ScanOutcome outcome{analyse(task_, with_window(task_, records))};
    if (auto update = plan_update(task_, outcome.analysis, reports, router_, sinks_))
      take_over(std::move(*update), outcome);
    return outcome;
  }

  void send(const dispatch::ScanNews& news) const { send_waiting_alerts(task_, sinks_, news); }

 private:
  static void take_over(IncidentUpdate update, ScanOutcome& outcome) {
    outcome.incidents = std::move(update.incidents);
    outcome.alerts = std::move(update.plan.alerts);
    outcome.news.heartbeats = std::move(update.plan.heartbeats);
  }

  Task& task_;
  dispatch::Router router_;
  std::vector<dispatch::ConfiguredSink> sinks_;
};

}  // namespace

ScanOutcome scan_and_queue(Task& task) { return Scan(task, SinkOptions::unread).fetch_and_save(); }

ScanOutcome scan_and_send(Task& task) {
  const Scan scan(task, SinkOptions::resolved);
  ScanOutcome outcome = scan.fetch_and_save();
  scan.send(outcome.news);
  return outcome;
}

ScanOutcome scan_as_dry_run(Task& task) { return Scan(task, SinkOptions::unread).dry_run(); }

std::optional<ScanOutcome> analyse_between_scans(Task& task) {
  const Scan scan(task, SinkOptions::unread);
  const store::Lock lock = task.store(store::Access::write).try_lock_scans();
  return lock ? std::optional(scan.analyse_and_save(std::nullopt)) : std::nullopt;
}

std::optional<ScanOutcome> finish_round(Task& task) {
  const Scan scan(task, SinkOptions::unread);
  store::Store& store = task.store(store::Access::write);
  const store::Lock lock = store.try_lock_scans();
  if (!lock || !store.rounds().status().awaits_analysis()) return std::nullopt;
  const std::vector<model::SourceReport> reports = store.rounds().reports();
  for (const model::SourceReport& report : reports) {
    for (const std::string& problem : report.problems) task.add_problem({.reason = problem});
  }
  SharedVerdicts shared(task, SharedVerdicts::Part::ends_round);
  return scan.analyse_and_save(reports, &shared, [&] { store.rounds().end(std::time(nullptr)); });
}

size_t help_finish_round(Task& task) {
  SharedVerdicts shared(task, SharedVerdicts::Part::helps);
  model::Collector records;
  return judge(task, with_window(task, records), history::Mode::hindsight, {.cache = &shared})
      .verdicts()
      .repositories_weighed;
}

}  // namespace flakecast::engine
