#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/invocation.hpp"
#include "engine/rule_tests.hpp"
#include "report/json.hpp"
#include "report/pages.hpp"

namespace flakecast {
namespace {

ExitStatus run_rules_test(Invocation& call) {
  // The shipped rules come first. Their tests would fail wherever a user has changed them on purpose.
  const std::vector<YamlNode> tests = call.engine().rules().tests(call.has_own_rules() ? 1 : 0);
  if (tests.empty()) throw Error(R"(the rules are valid, but have no "tests")");
  const std::vector<RuleTestResult> results = run_rule_tests(call.engine(), tests);
  if (call.format() == Format::json) {
    write_rule_tests_json(call.out(), results);
  } else {
    write_rule_tests(*call.page(), results);
  }
  const bool passed = std::ranges::all_of(results, [](const RuleTestResult& r) { return r.failures.empty(); });
  return passed ? ExitStatus::done : ExitStatus::refused;
}

}  // namespace

void add_rules_commands(CLI::App& program, CommandLine& line) {
  CLI::App& group = *program.add_subcommand("rules", "Work with rules")->require_subcommand(1);
  CLI::App& test = line.add(group, "test", "Run the tests in your rules, or else in the shipped ones", run_rules_test);
  const auto add_paths = [&rules = line.arguments.rules](const std::vector<std::string>& paths) {
    rules.insert(rules.end(), paths.begin(), paths.end());
  };
  test.add_option_function<std::vector<std::string>>("PATH", add_paths, "The same as --rules")->type_name("");
}

}  // namespace flakecast
