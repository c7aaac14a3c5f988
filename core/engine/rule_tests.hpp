#pragma once

#include "engine/engine.hpp"
#include "rules/rule_test_result.hpp"

namespace flakecast {

/// Runs entries of `tests` sections through the real stages. One with `each` gives a result for each of its records.
/// Throws Error, with the place, for a mistake in how a test is written.
std::vector<RuleTestResult> run_rule_tests(Engine& engine, std::span<const YamlNode> tests);

/// Those of the rules that no test expects to fire, and that are not switched off.
std::vector<std::string> untested_rules(const RuleBook& book, std::vector<std::string> ids,
                                        std::span<const YamlNode> tests);

}  // namespace flakecast
