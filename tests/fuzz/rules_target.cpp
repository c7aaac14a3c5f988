#include <sys/mman.h>

#include <flakecast/installation.hpp>
#include <fstream>

#include "analysis/analysis.hpp"
#include "model/collector.hpp"
#include "rules/given.hpp"
#include "rules/rule_book.hpp"
#include "targets.hpp"

namespace flakecast {
namespace {

void apply_rules(const rules::RuleBook& rules, const config::YamlNode& given) {
  model::Collector records;
  records.add(rules::read_given(given.items()).table());
  TableBuilder table = records.finish();
  history::Relations relations = history::relate(table.table(), {});
  analysis::Analysis analysis(std::move(table), std::move(relations), 0);
  const History& history = analysis.history();
  analysis.clues = rules.classify(history);
  const auto is_generic = [&](std::string_view line) { return rules.is_generic(line); };
  static const parameters::Parameters shipped(shipped_folder("model"));
  analysis.set_verdicts(
      verdict::reach_verdicts(history, {shipped, analysis.clues, {}, is_generic, history::Mode::hindsight}));
  rules.alerts(analysis.history());  // a view that has the verdicts
}

}  // namespace

bool fuzz_rules(std::string_view yaml) try {
  static const std::string file = fmt::format("/proc/self/fd/{}", memfd_create("rules", 0));
  std::ofstream(file) << yaml;
  const rules::RuleBook rules({file});
  for (const config::YamlNode& test : rules.tests())
    apply_rules(rules, test.find("each") ? test.at("each") : test.at("given"));
  return true;
} catch (const Error&) {
  return true;
}

}  // namespace flakecast
