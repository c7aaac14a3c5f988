#include "advice/machine_explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

namespace flakecast::advice {
namespace {

std::string machine_headline(const MachineExplanation& explanation, const Machine& machine) {
  const bool is_open =
      std::ranges::any_of(explanation.findings, [](const auto* finding) { return !finding->resolved; });
  const auto& [faults, jobs] = explanation.own;
  std::string text = fmt::format("{}: the {} lost {} of {} to a fault of a machine or a service",
                                 is_open ? "In trouble" : "Nothing is open", machine.noun(),
                                 faults ? with_commas(faults) : "none", counted(jobs, "job"));
  if (faults) text += fmt::format(" ({})", percent(explanation.own.rate()));
  if (explanation.peers.runs)
    text += fmt::format("; on the same jobs the other {}s lost {}", machine.noun(), percent(explanation.peers.rate()));
  return text +
         (explanation.last_job ? fmt::format(". Its last job ended {}.", format_minute(explanation.last_job)) : ".");
}

}  // namespace

MachineExplanation explain_machine(const analysis::Analysis& analysis, const Machine& machine) {
  const History& history = analysis.history();
  const auto ran_there = [&](RecordId id) { return history.record(id).*machine.field == machine.name; };
  MachineExplanation explanation;
  std::vector<bool> own_series(history.series().size());
  for (RecordId id = 0; id < history.records().size(); ++id) {
    if (!ran_there(id)) continue;
    own_series[history.links(id).series] = true;
    explanation.last_job = time_of(history.record(id));
    if (history.verdict_of(id)) explanation.reds.push_back(id);
  }
  for (RecordId id = 0; id < history.records().size(); ++id) {
    const Record& record = history.record(id);
    if (!(record.*machine.field) || record.outcome == outcome::skipped || !own_series[history.links(id).series])
      continue;
    stats::Counts& counts = ran_there(id) ? explanation.own : explanation.peers;
    ++counts.runs;
    counts.failures += history.verdict_of(id) && history.verdict_of(id)->cause == cause::infra;
  }
  for (const model::ReportedFinding& finding : analysis.findings) {
    const bool is_of_machines = finding.subject.contains("pools") || finding.subject.contains("runners");
    if (is_of_machines && std::ranges::any_of(finding.records, ran_there)) explanation.findings.push_back(&finding);
  }
  explanation.headline = machine_headline(explanation, machine);
  return explanation;
}

}  // namespace flakecast::advice
