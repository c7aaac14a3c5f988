#include "engine/advising.hpp"

#include <flakecast/error.hpp>

#include "engine/analysing.hpp"
#include "engine/incident_update.hpp"
#include "engine/pushes.hpp"
#include "engine/reading.hpp"
#include "engine/retries_in_place.hpp"

namespace flakecast::engine {

analysis::Analysis analyse_read_only(Task& task, VerdictInputs inputs) {
  analysis::Analysis analysis = analyse(task, load_history(task), {}, inputs);
  if (task.has_store()) follow_incidents(task, analysis, std::span<const model::SourceReport>());
  return analysis;
}

std::optional<model::Incident> stored_incident(Task& task, std::string_view id) {
  std::optional<model::Incident> stored =
      task.has_store() ? task.store(store::Access::read).load_incident(id) : std::nullopt;
  if (!stored || !task.is_confined()) return stored;
  // Whether the incident that explains it may be named depends on that one.
  std::vector<model::Incident> visible = task.incidents();
  const auto found = std::ranges::find(visible, id, &model::Incident::id);
  return found == visible.end() ? std::nullopt : std::optional(std::move(*found));
}

std::optional<model::Incident> incident_without_finding(Task& task, const analysis::Analysis& analysis,
                                                        const advice::Reference& reference) {
  using Kind = advice::Reference::Kind;
  if ((reference.kind != Kind::any && reference.kind != Kind::finding) ||
      std::ranges::count(analysis.findings, reference.name, &model::ReportedFinding::id) > 0)
    return std::nullopt;
  return stored_incident(task, reference.name);
}

TableBuilder read_job(Task& task, const fc_table& identity) {
  if (task.settings().inputs.empty()) throw Error("no report was given");
  model::Collector reports;
  MemoryIntake intake(reports, nullptr);
  try {
    read_sources(task, intake, &identity);
  } catch (const Error&) {
    if (task.diagnostics().problems.empty()) throw;
  }
  if (const auto& problems = task.diagnostics().problems; !problems.empty()) throw Error("{}", to_string(problems[0]));
  TableBuilder job = reports.finish();
  if (job.size() != 1) throw Error("the inputs hold {} jobs, and not the reports of one", job.size());
  return job;
}

advice::GateResult gate_job(Task& task, const Table& reported, advice::Retries retries) {
  const TableBuilder numbered = amended(reported, [&](Record& record) {
    record.attempt = try_of_reports(task.store(store::Access::read), reported, record).attempt;
  });
  const Table job = numbered.table();
  model::Collector stored;
  const TableBuilder window = stored.history(load_window(task, stored, job.text(job.record(0).repo)));
  const Table past = window.table();
  const Record* similar_job = advice::most_similar_job(job, past);
  model::Collector alone;
  alone.add(advice::with_labels_of(job, past, similar_job).table());
  const TableBuilder placed = alone.finish();
  stored.add(placed.table());

  const config::GatePolicy& policy = task.config().gate;
  const analysis::Analysis analysis =
      judge(task, stored.take_history(), history::Mode::blind, {.plugin_excuses = policy.trust_plugins});
  advice::GateResult result = advice::decide_gate(placed.table(), past, similar_job, analysis, policy, retries);
  if (const store::StoreOptions store = store_options(task.settings(), task.config().store, store::Access::read);
      !store::store_exists(store))
    result.remarks.push_back(fmt::format("the store {} does not exist", store::store_name(store)));
  // A detector that failed might have had a clue against the job.
  for (const model::Problem& problem : task.diagnostics().problems) result.objections.push_back(to_string(problem));
  return result;
}

advice::Audit audit_history(Task& task, const analysis::Analysis& hindsight) {
  const config::GatePolicy& policy = task.config().gate;
  model::Collector records;
  records.add(hindsight.history());
  const analysis::Analysis blind =
      judge(task, records.finish(), history::Mode::blind, {.marks = false, .plugin_excuses = policy.trust_plugins});
  return advice::audit(blind, hindsight, policy);
}

}  // namespace flakecast::engine
