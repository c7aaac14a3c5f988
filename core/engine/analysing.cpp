#include "engine/analysing.hpp"

#include <flakecast/text.hpp>

#include "dispatch/router.hpp"
#include "engine/detectors.hpp"
#include "incidents/summaries.hpp"
#include "model/causes.hpp"
#include "model/parallel_work.hpp"
#include "model/retirement.hpp"

namespace flakecast::engine {
namespace {

void check_trunk(Task& task, const History& history) {
  const std::string& trunk = task.config().trunk;
  if (!trunk.empty() && !history.records().empty() && !history.find_name(trunk) &&
      !history.find_name("refs/heads/" + trunk))
    task.add_note(fmt::format(R"(the config's trunk is "{}", but no record is on that branch)", trunk));
}

verdict::VerdictCache* cache_for(const Task& task, history::Mode mode, const VerdictInputs& inputs) {
  if (inputs.cache) return inputs.cache;
  // Any other analysis would only displace what the next scan needs.
  const bool is_as_a_scan =
      mode == history::Mode::hindsight && !inputs.keeps_examples && inputs.marks && task.has_default_scope();
  return task.settings().keeps_verdicts && is_as_a_scan ? &task.engine().verdict_memory() : nullptr;
}

analysis::Analysis judge_with(Task& task, Detectors& detectors, TableBuilder records, history::Mode mode,
                              VerdictInputs inputs) {
  task.settings().progress("weighing causes");
  // Rules need no relations, and those are worked out on one thread.
  auto by_rules = model::start_in_background([&] { return task.rules().classify(records.table()); });
  history::Relations relations = history::relate(records.table(), {task.config().trunk, mode});
  model::Clues clues = by_rules.get();
  analysis::Analysis analysis(std::move(records), std::move(relations), task.as_of());
  const History& history = analysis.history();
  check_trunk(task, history);
  analysis.clues = std::move(clues);
  detectors.add_clues(analysis, inputs.plugin_excuses);
  const auto is_generic = [&](std::string_view line) { return task.rules().is_generic(line); };
  const model::Overrides overrides = inputs.marks ? marks::overrides_from(task.marks(), history) : model::Overrides();
  analysis.set_verdicts(
      verdict::reach_verdicts(history, {task.engine().parameters(), analysis.clues, overrides, is_generic, mode,
                                        inputs.keeps_examples, cache_for(task, mode, inputs)}));
  return analysis;
}

void name_owners(Task& task, analysis::Analysis& analysis) try {
  const config::Alerting& alerting = task.config().alerting;
  if (alerting.owners.empty() && alerting.codeowners.empty()) return;
  const dispatch::Router router(alerting);
  for (model::ReportedFinding& finding : analysis.findings)
    finding.owners = router.audience_of(incidents::summary_of(finding, analysis.history())).owners;
} catch (const Error& error) {
  task.add_note(fmt::format("no owners are shown: {}", error.what()));
}

void check_detector_names(const Task& task, const Detectors& detectors, std::span<const std::string> names) {
  std::vector<std::string_view> known = detectors.names();
  std::ranges::copy(task.rules().alert_ids(), std::back_inserter(known));
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    if (task.config().detectors.contains(name) || task.plugins().find(FC_DETECTOR, name))
      throw Error(R"(the detector "{}" is switched off, lacks an option that it needs, or could not start)", name);
    throw Error(R"(there is no detector or alerts rule "{}"; the nearest is "{}")", name, nearest_word(name, known));
  }
}

void keep_findings_of(std::span<const std::string> names, std::vector<model::ReportedFinding>& findings) {
  const auto is_named = [&](const auto& made) { return std::ranges::find(names, made.detector) != names.end(); };
  std::erase_if(findings, [&](const model::ReportedFinding& finding) {
    return !is_named(finding) && std::ranges::none_of(finding.causes, is_named);
  });
}

}  // namespace

analysis::Analysis judge(Task& task, TableBuilder records, history::Mode mode, VerdictInputs inputs) {
  Detectors detectors(task);
  return judge_with(task, detectors, std::move(records), mode, inputs);
}

analysis::Analysis analyse(Task& task, TableBuilder records, std::span<const std::string> only, VerdictInputs inputs) {
  Detectors detectors(task);
  check_detector_names(task, detectors, only);
  analysis::Analysis analysis = judge_with(task, detectors, std::move(records), history::Mode::hindsight, inputs);
  const History& history = analysis.history();
  auto by_rules = model::start_in_background([&] { return task.rules().alerts(history); });
  detectors.add_findings(analysis, only);
  for (auto& [rule, finding] : by_rules.get())
    analysis.findings.push_back(model::complete_finding(std::move(finding), rule, history));
  for (Finding& finding : analysis.findings) finding.role = finding.role.value_or(task.plugins().role_of(finding.kind));
  model::end_findings_of_retired_jobs(analysis.findings, history);
  task.rules().add_symptoms(history, analysis.findings);
  std::ranges::for_each(analysis.findings, model::tell_causes);
  model::rank_findings(analysis.findings);
  if (!only.empty()) keep_findings_of(only, analysis.findings);
  name_owners(task, analysis);
  return analysis;
}

}  // namespace flakecast::engine
