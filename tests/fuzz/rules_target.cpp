#include <sys/mman.h>

#include <fstream>

#include "engine/analysis.hpp"
#include "model/collector.hpp"
#include "rules/given.hpp"
#include "rules/rule_book.hpp"
#include "targets.hpp"

namespace flakecast {
namespace {

void apply_rules(const RuleBook& rules, const YamlNode& given) {
  Collector records;
  records.add(read_given(given.items()).table());
  Analysis analysis(records.finish(), {}, 0);
  const History history = analysis.history();
  analysis.clues = rules.classify(history);
  const auto is_generic = [&](std::string_view line) { return rules.is_generic(line); };
  analysis.set_verdicts(reach_verdicts(history, analysis.clues, {}, is_generic, Vantage::hindsight));
  rules.alerts(analysis.history());  // a view that has the verdicts
}

}  // namespace

bool fuzz_rules(std::string_view yaml) try {
  static const std::string file = fmt::format("/proc/self/fd/{}", memfd_create("rules", 0));
  std::ofstream(file) << yaml;
  const RuleBook rules({file});
  for (const YamlNode& test : rules.tests()) apply_rules(rules, test.find("each") ? test.at("each") : test.at("given"));
  return true;
} catch (const Error&) {
  return true;
}

}  // namespace flakecast
