#include "engine/rule_tests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <set>

#include "engine/analysing.hpp"
#include "model/collector.hpp"
#include "rules/given.hpp"

namespace flakecast::engine {
namespace {

/// A clue or a finding, by the keys of an entry of `expect`.
using Firing = std::map<std::string, std::string>;

constexpr auto kFiringKeys =
    std::to_array<std::string_view>({"id", "cause", "reason", "test", "title", "severity", "status"});

std::string firing_text(const Firing& firing) {
  std::vector<std::string> facts;
  for (const auto& [key, value] : firing) {
    if (key != "id") facts.push_back(fmt::format("{}: {}", key, value));
  }
  return facts.empty() ? firing.at("id") : fmt::format("{} ({})", firing.at("id"), fmt::join(facts, ", "));
}

Firing read_expected(const config::YamlNode& entry, config::YamlNode::Words ids) {
  const config::YamlNode id = entry.is_text() ? entry : entry.at("id");
  Firing expected{{"id", std::string(ids[id.one_of(ids, "rule")])}};
  if (entry.is_text()) return expected;
  entry.allow_keys(kFiringKeys);
  for (const auto& [key, value] : entry.entries()) expected[key.text()] = value.text();
  return expected;
}

/// What the rules made of the records, as it would be `after` seconds later.
std::vector<Firing> firings_of(const rules::RuleBook& rules, const analysis::Analysis& analysis, int64_t after) {
  fc_history later = analysis.raw();
  later.now = time_of(analysis.history().records().back()) + after;
  const History history(later);
  std::vector<Firing> firings;
  for (const auto& [red, clues] : analysis.clues) {
    for (const model::GivenClue& clue : clues) {
      if (clue.from_plugin) continue;
      firings.push_back({{"id", clue.source}, {"cause", std::string(to_string(clue.cause))}, {"reason", clue.reason}});
      if (clue.test != kNone) firings.back()["test"] = history.text(history.tests()[clue.test].name);
    }
  }
  for (const auto& [id, finding] : rules.alerts(history)) {
    firings.push_back({{"id", id},
                       {"title", finding.title},
                       {"severity", std::string(to_string(finding.severity))},
                       {"status", finding.resolved ? "resolved" : "open"}});
  }
  std::ranges::sort(firings);
  firings.erase(std::ranges::unique(firings).begin(), firings.end());
  return firings;
}

void check_firings(const config::YamlNode& expect, const std::vector<Firing>& firings, const rules::RuleBook& rules,
                   std::vector<std::string>& failures) {
  std::set<std::string> expected_ids;
  for (const config::YamlNode& entry : expect.items()) {
    const Firing expected = read_expected(entry, rules.ids());
    expected_ids.insert(expected.at("id"));
    if (std::ranges::any_of(firings, [&](const Firing& f) { return std::ranges::includes(f, expected); })) continue;
    const auto near = std::ranges::find(firings, expected.at("id"), [](const Firing& f) { return f.at("id"); });
    failures.push_back(fmt::format("expected {}, but {}", firing_text(expected),
                                   near == firings.end() ? "it stayed quiet" : "got " + firing_text(*near)));
  }
  for (const Firing& firing : firings) {
    if (!expected_ids.contains(firing.at("id"))) failures.push_back("did not expect " + firing_text(firing));
  }
}

void check_verdicts(const config::YamlNode& list, const History& history, std::vector<std::string>& failures) {
  std::vector<std::string_view> expected;
  std::vector<std::string_view> reached;
  for (const config::YamlNode& word : list.items())
    expected.push_back(kCauseNames[word.one_of(kCauseNames, "verdict")]);
  for (const Verdict& verdict : history.verdicts()) reached.push_back(to_string(verdict.cause));
  if (reached == expected) return;
  failures.push_back(
      fmt::format("expected the verdicts [{}], but got [{}]", fmt::join(expected, ", "), fmt::join(reached, ", ")));
}

void check_generic(const config::YamlNode& flag, const Table& table, const rules::RuleBook& rules,
                   std::vector<std::string>& failures) {
  if (std::ranges::none_of(table.records(), &Record::message)) throw flag.error("no given record has a message");
  for (const Record& record : table.records()) {
    for (const std::string_view line : split(table.text(record.message), '\n')) {
      if (line.empty() || rules.is_generic(line) == flag.flag()) continue;
      failures.push_back(fmt::format(R"(expected "{}" {}to be generic)", line, flag.flag() ? "" : "not "));
    }
  }
}

void check_symptom(const config::YamlNode& expected, const Table& table, const rules::RuleBook& rules,
                   std::vector<std::string>& failures) {
  std::vector<Name> messages;
  for (const Record& record : table.records()) messages.push_back(record.message);
  const std::string found = rules.symptom_of(table, messages).value_or(FlakeCause{"none"}).kind;
  if (found != expected.text())
    failures.push_back(fmt::format("expected the symptom {}, but got {}", expected.text(), found));
}

rules::RuleTestResult run_rule_test(Task& task, const config::YamlNode& test, std::span<const config::YamlNode> given,
                                    const config::YamlNode& place) {
  model::Collector collector;
  collector.add(rules::read_given(given).table());
  const analysis::Analysis analysis = judge(task, collector.finish(), history::Mode::hindsight);
  const History& history = analysis.history();
  if (history.records().empty()) throw place.error("the test is given no record");

  const auto name = test.find("name");
  const auto after = test.find("after");
  rules::RuleTestResult result{place.place(), name ? name->text() : "", {}};
  const rules::RuleBook& rules = task.rules();
  check_firings(test.at("expect"), firings_of(rules, analysis, after ? after->duration() : 0), rules, result.failures);
  if (const auto verdicts = test.find("verdicts")) check_verdicts(*verdicts, history, result.failures);
  if (const auto symptom = test.find("symptom")) check_symptom(*symptom, history, rules, result.failures);
  if (const auto generic = test.find("generic")) check_generic(*generic, history, rules, result.failures);
  return result;
}

}  // namespace

std::vector<rules::RuleTestResult> run_rule_tests(Task& task, std::span<const config::YamlNode> tests) {
  static constexpr auto kKeys =
      std::to_array<std::string_view>({"name", "given", "each", "after", "expect", "verdicts", "generic", "symptom"});
  std::vector<rules::RuleTestResult> results;
  for (const config::YamlNode& test : tests) {
    test.allow_keys(kKeys);
    const std::optional<config::YamlNode> each = test.find("each");
    if (!each) {
      results.push_back(run_rule_test(task, test, test.at("given").items(), test));
      continue;
    }
    if (test.find("given")) throw test.error(R"(a test has "given" or "each", not both)");
    if (each->items().empty()) throw each->error("the test is given no record");
    for (const config::YamlNode& entry : each->items())
      results.push_back(run_rule_test(task, test, {&entry, 1}, entry));
  }
  return results;
}

std::vector<std::string> untested_rules(const rules::RuleBook& book, std::vector<std::string> ids,
                                        std::span<const config::YamlNode> tests) {
  for (const config::YamlNode& test : tests) {
    for (const config::YamlNode& entry : test.at("expect").items())
      std::erase(ids, read_expected(entry, book.ids()).at("id"));
  }
  std::erase_if(ids, [&](const std::string& id) { return !book.is_enabled(id); });
  return ids;
}

}  // namespace flakecast::engine
