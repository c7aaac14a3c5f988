#include "engine/rule_trial.hpp"

#include <algorithm>
#include <set>

#include "model/collector.hpp"
#include "rules/rule_files.hpp"

namespace flakecast {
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
  for (const auto& path : in_use) std::ranges::copy(rule_files_at(path), std::back_inserter(sets.with));
  std::ranges::copy_if(sets.with, std::back_inserter(sets.without),
                       [&](const auto& file) { return !holds_file(tried, file); });
  for (const auto& file : tried) {
    if (!holds_file(sets.with, file)) sets.with.push_back(file);
  }
  return sets;
}

Analysis scan_with_rules(Engine& engine, const Table& records, const RulePaths& rules) {
  Settings settings = engine.settings();
  settings.config.rules = rules;
  settings.now = engine.now();
  Engine other(std::move(settings));
  Collector copy;
  copy.add(records);
  Analysis analysis = other.scan(copy.finish());
  const std::vector<Problem>& known = engine.diagnostics().problems;
  for (const Problem& problem : other.diagnostics().problems) {
    if (std::ranges::find(known, problem) == known.end()) engine.complain(problem);
  }
  return analysis;
}

size_t count_matches(const Analysis& analysis, const std::string& rule) {
  std::set<RecordId> matched;
  for (const auto& [red, clues] : analysis.clues) {
    if (std::ranges::any_of(clues, [&](const GivenClue& clue) { return !clue.from_plugin && clue.source == rule; }))
      matched.insert(red);
  }
  for (const ReportedFinding& finding : analysis.findings) {
    if (finding.detector == rule) matched.insert(finding.records.begin(), finding.records.end());
  }
  return matched.size();
}

std::vector<RuleTrial::FindingChange> changed_findings(const Analysis& before, const Analysis& after) {
  const auto gist = [](const ReportedFinding& f) { return std::tie(f.title, f.severity, f.resolved, f.records); };
  std::map<std::string_view, const ReportedFinding*> unpaired;
  for (const ReportedFinding& finding : before.findings) unpaired[finding.id] = &finding;
  std::vector<RuleTrial::FindingChange> changes;
  for (const ReportedFinding& finding : after.findings) {
    const auto pair = unpaired.extract(finding.id);
    if (!pair || gist(*pair.mapped()) != gist(finding)) changes.push_back({pair ? pair.mapped() : nullptr, &finding});
  }
  for (const ReportedFinding& finding : before.findings) {
    if (unpaired.contains(finding.id)) changes.push_back({&finding, nullptr});
  }
  return changes;
}

}  // namespace

void try_rules(Engine& engine, const std::filesystem::path& path, const std::function<void(const RuleTrial&)>& report) {
  const RuleSets sets = rule_sets(engine.settings().config.rules, rule_files_at(path));
  const std::vector<std::string> ids = rule_ids_at(path);
  const TableBuilder records = engine.load();
  const Analysis after = scan_with_rules(engine, records.table(), sets.with);
  const Analysis before = scan_with_rules(engine, records.table(), sets.without);

  RuleTrial trial{before.history(), after.history()};
  for (const std::string& id : ids) trial.matches.push_back({id, count_matches(before, id), count_matches(after, id)});
  for (const Verdict& verdict : trial.after.verdicts()) {
    if (trial.before.verdict_of(verdict.record)->cause != verdict.cause) trial.rejudged.push_back(verdict.record);
  }
  trial.findings = changed_findings(before, after);
  report(trial);
}

}  // namespace flakecast
