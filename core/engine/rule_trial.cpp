#include "engine/rule_trial.hpp"

#include <algorithm>
#include <set>

#include "engine/analysing.hpp"
#include "engine/reading.hpp"
#include "model/collector.hpp"
#include "rules/rule_files.hpp"

namespace flakecast::engine {
namespace {

using RulePaths = std::vector<std::filesystem::path>;

bool holds_file(const RulePaths& files, const std::filesystem::path& file) {
  std::error_code absent;
  return std::ranges::any_of(files,
                             [&](const auto& other) { return std::filesystem::equivalent(file, other, absent); });
}

struct RuleSets {
  RulePaths without;
  RulePaths with;
};

/// A file that is already in use keeps its place in the order.
RuleSets rule_sets(const RulePaths& in_use, const RulePaths& tried) {
  RuleSets sets;
  for (const auto& path : in_use) std::ranges::copy(rules::rule_files_at(path), std::back_inserter(sets.with));
  std::ranges::copy_if(sets.with, std::back_inserter(sets.without),
                       [&](const auto& file) { return !holds_file(tried, file); });
  for (const auto& file : tried) {
    if (!holds_file(sets.with, file)) sets.with.push_back(file);
  }
  return sets;
}

analysis::Analysis scan_with_rules(Task& task, const Table& records, const RulePaths& rules) {
  Task other(task.engine(), load_rules(rules), {task.now(), task.scope().since});
  model::Collector copy;
  copy.add(records);
  analysis::Analysis analysis = analyse(other, copy.finish());
  const std::vector<model::Problem>& known = task.diagnostics().problems;
  for (const model::Problem& problem : other.diagnostics().problems) {
    if (std::ranges::find(known, problem) == known.end()) task.add_problem(problem);
  }
  return analysis;
}

size_t count_matches(const analysis::Analysis& analysis, const std::string& rule) {
  std::set<RecordId> matched;
  for (const auto& [red, clues] : analysis.clues) {
    if (std::ranges::any_of(clues,
                            [&](const model::GivenClue& clue) { return !clue.from_plugin && clue.source == rule; }))
      matched.insert(red);
  }
  for (const model::ReportedFinding& finding : analysis.findings) {
    if (finding.detector == rule) matched.insert(finding.records.begin(), finding.records.end());
  }
  return matched.size();
}

std::vector<rules::RuleTrial::FindingChange> changed_findings(const analysis::Analysis& before,
                                                              const analysis::Analysis& after) {
  const auto gist = [](const model::ReportedFinding& f) {
    return std::tie(f.title, f.severity, f.resolved, f.records);
  };
  std::map<std::string_view, const model::ReportedFinding*> unpaired;
  for (const model::ReportedFinding& finding : before.findings) unpaired[finding.id] = &finding;
  std::vector<rules::RuleTrial::FindingChange> changes;
  for (const model::ReportedFinding& finding : after.findings) {
    const auto pair = unpaired.extract(finding.id);
    if (!pair || gist(*pair.mapped()) != gist(finding)) changes.push_back({pair ? pair.mapped() : nullptr, &finding});
  }
  for (const model::ReportedFinding& finding : before.findings) {
    if (unpaired.contains(finding.id)) changes.push_back({&finding, nullptr});
  }
  return changes;
}

}  // namespace

void try_rules(Task& task, const std::filesystem::path& path,
               const std::function<void(const rules::RuleTrial&)>& report) {
  const RuleSets sets = rule_sets(task.config().rules, rules::rule_files_at(path));
  const std::vector<std::string> ids = rules::rule_ids_at(path);
  const TableBuilder records = load_history(task);
  const analysis::Analysis after = scan_with_rules(task, records.table(), sets.with);
  const analysis::Analysis before = scan_with_rules(task, records.table(), sets.without);

  rules::RuleTrial trial{before.history(), after.history()};
  for (const std::string& id : ids) trial.matches.push_back({id, count_matches(before, id), count_matches(after, id)});
  for (const Verdict& verdict : trial.after.verdicts()) {
    if (trial.before.verdict_of(verdict.record)->cause != verdict.cause) trial.rejudged.push_back(verdict.record);
  }
  trial.findings = changed_findings(before, after);
  report(trial);
}

}  // namespace flakecast::engine
