#include "engine/advising.hpp"

#include <flakecast/error.hpp>

#include "engine/monitor.hpp"

namespace flakecast {

Analysis look_at_history(Engine& engine) {
  Analysis analysis = engine.scan(engine.load());
  if (engine.has_store()) Monitor(engine).name_findings(analysis);
  return analysis;
}

TableBuilder read_job(Engine& engine, const fc_table& identity) {
  if (engine.settings().inputs.empty()) throw Error("no report was given");
  Collector reports;
  MemoryIntake intake(reports, nullptr);
  try {
    engine.read(intake, &identity);
  } catch (const Error&) {
    if (engine.diagnostics().problems.empty()) throw;
  }
  if (const auto& problems = engine.diagnostics().problems; !problems.empty())
    throw Error("{}", to_string(problems[0]));
  TableBuilder job = reports.finish();
  if (job.size() != 1) throw Error("the inputs hold {} jobs, and not the reports of one", job.size());
  return job;
}

GateResult gate_job(Engine& engine, const Table& job) {
  Collector stored;
  const TableBuilder window = engine.with_window(stored);
  const Table past = window.table();
  const Record* relative = closest_relative(job, past);
  Collector alone;
  alone.add(with_traits_of(job, past, relative).table());
  const TableBuilder placed = alone.finish();
  stored.add(placed.table());

  const GatePolicy& policy = engine.settings().config.gate;
  const Analysis analysis = engine.judge(stored.finish(), Vantage::blind, {.plugin_excuses = policy.trust_plugins});
  GateResult result = decide_gate(placed.table(), past, relative, analysis.judged(), policy);
  if (const StoreOptions store = store_options(engine.settings(), engine.settings().config.store, Access::read);
      !store_exists(store))
    result.remarks.push_back(fmt::format("the store {} does not exist", store_name(store)));
  // A detector that failed might have had a clue against the job.
  for (const Problem& problem : engine.diagnostics().problems) result.objections.push_back(to_string(problem));
  return result;
}

Audit audit_history(Engine& engine, const Analysis& hindsight) {
  const GatePolicy& policy = engine.settings().config.gate;
  Collector records;
  records.add(hindsight.history());
  const Analysis blind =
      engine.judge(records.finish(), Vantage::blind, {.marks = false, .plugin_excuses = policy.trust_plugins});
  return audit(blind.judged(), hindsight.judged(), policy);
}

}  // namespace flakecast
