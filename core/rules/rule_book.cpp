#include "rules/rule_book.hpp"

#include <algorithm>

#include "model/parallel_work.hpp"
#include "rules/alert_rule.hpp"
#include "rules/classify_rule.hpp"
#include "rules/rule_files.hpp"
#include "rules/symptom_rule.hpp"

namespace flakecast::rules {
namespace {

/// A rule that is switched off is checked all the same, so that it still works when it is switched on.
template <class Rule>
std::vector<Rule> compile_enabled(const std::vector<RuleText>& texts) {
  std::vector<Rule> rules;
  for (const RuleText& text : texts) {
    Rule rule(text);
    if (const auto enabled = text.body.find("enabled"); !enabled || enabled->flag()) rules.push_back(std::move(rule));
  }
  return rules;
}

std::vector<Pattern> compile_patterns(const std::vector<config::YamlNode>& nodes) {
  std::vector<Pattern> patterns;
  patterns.reserve(nodes.size());
  for (const config::YamlNode& node : nodes) patterns.emplace_back(node, Pattern::Reach::anywhere);
  return patterns;
}

}  // namespace

struct RuleBook::Rules {
  RuleFiles files;
  std::vector<ClassifyRule> classify = compile_enabled<ClassifyRule>(files.classify);
  std::vector<AlertRule> alerts = compile_enabled<AlertRule>(files.alerts);
  std::vector<SymptomRule> symptoms = compile_enabled<SymptomRule>(files.symptoms);
  std::vector<Pattern> generic = compile_patterns(files.generic);
  LinePrefixes prefixes{compile_patterns(files.prefixes)};
};

RuleBook::RuleBook(const std::vector<std::filesystem::path>& paths) : rules_(new Rules{RuleFiles(paths)}) {}

model::Clues RuleBook::classify(const Table& table) const {
  constexpr uint32_t kLeastRecordsAThread = 2'000;
  const uint64_t count = table.records().size();
  std::vector<model::Clues> parts(std::min<uint64_t>(usable_cores(), 1 + count / kLeastRecordsAThread));
  for_each_in_parallel(parts.size(), [&](size_t part) {
    Matcher matcher(rules_->prefixes);
    for (const RecordId id : model::piece_of(count, parts.size(), part)) {
      if (!is_red(table.record(id))) continue;
      for (const ClassifyRule& rule : rules_->classify) rule.add_clues(table, id, matcher, parts[part]);
    }
    model::sort_clues(parts[part]);
  });
  for (model::Clues& part : std::span(parts).subspan(1)) {
    for (auto red = part.begin(); red != part.end(); ++red) parts.front().emplace(red.key(), std::move(red.value()));
  }
  return std::move(parts.front());
}

bool RuleBook::is_generic(std::string_view line) const {
  std::vector<std::string_view> forms;
  rules_->prefixes.add_forms(line, forms);
  return std::ranges::any_of(rules_->generic, [&](const Pattern& pattern) {
    return std::ranges::any_of(forms, [&](std::string_view form) { return pattern.match(form).has_value(); });
  });
}

std::vector<std::pair<std::string, Finding>> RuleBook::alerts(const History& history) const {
  std::vector<std::pair<std::string, Finding>> found;
  Matcher matcher(rules_->prefixes);
  for (const AlertRule& rule : rules_->alerts) {
    for (Finding& finding : rule.findings(history, matcher)) found.emplace_back(rule.id(), std::move(finding));
  }
  return found;
}

std::optional<FlakeCause> RuleBook::symptom_of(const Table& table, std::span<const Name> messages) const {
  Matcher matcher(rules_->prefixes);
  std::optional<FlakeCause> symptom;
  // A user's rules come later, and know better.
  for (auto rule = rules_->symptoms.rbegin(); rule != rules_->symptoms.rend() && !symptom; ++rule)
    symptom = rule->symptom_of(table, messages, matcher);
  return symptom;
}

void RuleBook::add_symptoms(const History& history, std::span<model::ReportedFinding> findings) const {
  for (model::ReportedFinding& finding : findings) {
    if (finding.role == Role::flakiness) finding.symptom = symptom_of(history, flake_messages(history, finding));
  }
}

std::vector<std::string_view> RuleBook::alert_ids() const {
  std::vector<std::string_view> ids;
  ids.reserve(rules_->alerts.size());
  for (const AlertRule& rule : rules_->alerts) ids.emplace_back(rule.id());
  return ids;
}

std::vector<std::string_view> RuleBook::ids() const {
  std::vector<std::string_view> ids;
  for (const auto* section : {&rules_->files.classify, &rules_->files.alerts}) {
    for (const RuleText& rule : *section) ids.emplace_back(rule.id);
  }
  return ids;
}

bool RuleBook::is_enabled(std::string_view id) const {
  const auto has_id = [&](const auto& rule) { return rule.id() == id; };
  return std::ranges::any_of(rules_->classify, has_id) || std::ranges::any_of(rules_->alerts, has_id);
}

std::vector<std::string_view> RuleBook::kinds() const {
  std::vector<std::string_view> kinds;
  kinds.reserve(rules_->alerts.size());
  for (const AlertRule& rule : rules_->alerts) kinds.emplace_back(rule.kind());
  return kinds;
}

std::vector<config::YamlNode> RuleBook::tests(size_t first_path) const {
  std::vector<config::YamlNode> tests;
  for (size_t path = first_path; path < rules_->files.tests.size(); ++path) {
    std::ranges::copy(rules_->files.tests[path], std::back_inserter(tests));
  }
  return tests;
}

}  // namespace flakecast::rules
