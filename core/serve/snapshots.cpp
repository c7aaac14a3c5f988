#include "serve/snapshots.hpp"

#include "engine/advising.hpp"
#include "incidents/matching.hpp"
#include "incidents/summaries.hpp"

namespace flakecast::serve {

std::shared_ptr<const dashboard::Snapshot> make_snapshot(engine::Task& task, analysis::Analysis analysis,
                                                         std::vector<model::Incident> incidents,
                                                         const model::Diagnostics* diagnostics) {
  dashboard::SnapshotContent content{std::move(analysis), diagnostics ? *diagnostics : task.diagnostics(),
                                     std::move(incidents)};
  content.diagnostics_of_analysis = task.diagnostics_of_analysis();
  content.freshness = task.freshness_when_loaded();
  const History& history = content.analysis.history();
  std::vector<model::FindingSummary> summaries;
  summaries.reserve(content.analysis.findings.size());
  for (const model::ReportedFinding& finding : content.analysis.findings)
    summaries.push_back(incidents::summary_of(finding, history));
  content.explanations = incidents::find_explanations(summaries);

  content.marks = task.marks();

  const engine::Engine& shared = task.engine();
  content.audit = [&shared, rules = task.rules()](const analysis::Analysis& hindsight) {
    engine::Task later(shared, rules, {hindsight.history().now()});
    return engine::audit_history(later, hindsight);
  };
  if (task.has_store()) {
    content.read_alerts = [&shared, is_confined = task.is_confined()](std::string_view id) {
      if (is_confined) throw Error("a digest may tell of any repository");
      return engine::Task(shared).store(store::Access::read).alerts_about(id);
    };
    content.window_start = task.window_start(history.now() ? history.now() : task.now());
    if (history.records().empty() && !task.is_confined())
      content.older_records = task.store(store::Access::read).count_records_before(content.window_start);
  }
  return std::make_shared<dashboard::Snapshot>(std::move(content));
}

std::shared_ptr<const dashboard::Snapshot> take_snapshot(engine::Task& task, const model::Diagnostics* diagnostics) {
  analysis::Analysis analysis = engine::analyse_read_only(task);
  std::vector<model::Incident> incidents;
  if (task.has_store()) incidents = task.incidents(task.window_start(task.now()));
  return make_snapshot(task, std::move(analysis), std::move(incidents), diagnostics);
}

}  // namespace flakecast::serve
