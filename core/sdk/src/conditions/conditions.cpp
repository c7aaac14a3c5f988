#include <fmt/core.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <numeric>
#include <set>

#include "sample.hpp"

namespace flakecast {
namespace {

using conditions::Candidates;
using conditions::Condition;
using conditions::Sample;

constexpr size_t kMostCauses = 3;
/// A cause makes a flake at least this many times likelier.
constexpr double kLeastRatio = 2;

struct Tested {
  const Condition* condition;
  double p_value;
  stats::Comparison total;
};

Tested test_condition(const Sample& sample, const Condition& condition) {
  const std::vector<stats::Comparison> groups = sample.compare(condition.holds);
  stats::Comparison total;
  for (const stats::Comparison& group : groups) {
    total.with = {total.with.failures + group.with.failures, total.with.runs + group.with.runs};
    total.without = {total.without.failures + group.without.failures, total.without.runs + group.without.runs};
  }
  const bool is_large = total.with.failures >= std::max(conditions::kLeastFlakes, total.without.failures) &&
                        total.with.rate() >= kLeastRatio * total.without.rate();
  return {&condition, is_large ? stats::compare_rates(groups) : 1, total};
}

/// Bonferroni's correction: the families share the rate of false causes equally, and so do the members of each.
std::optional<Tested> surest_cause(const Sample& sample, const std::vector<Candidates>& families) {
  std::optional<Tested> surest;
  for (const Candidates& family : families) {
    for (const Condition& condition : family.conditions) {
      const Tested tested = test_condition(sample, condition);
      if (tested.p_value * family.tried * families.size() > conditions::kFalseCauseRate) continue;
      if (!surest || tested.p_value < surest->p_value) surest = tested;
    }
  }
  return surest;
}

FlakeCause describe_cause(const Tested& tested) {
  const auto& [with, without] = tested.total;
  const Condition& condition = *tested.condition;
  return {condition.kind,
          fmt::format("It flaked in {} of {} {}, and in {} of {}.", with_commas(with.failures),
                      counted(with.runs, "run"), condition.phrase,
                      without.failures ? with_commas(without.failures) : "none", counted(without.runs, "other run")),
          condition.advice, condition.values};
}

/// The last record that lists any of the tests.
RecordId last_listing(const History& history, std::span<const TestId> tests) {
  std::set<uint32_t> without;
  for (RecordId id = history.records().size(); id-- > 0;) {
    const Record& record = history.record(id);
    const auto is_listed = [&](TestId test) { return std::ranges::binary_search(history.roster(record), test); };
    if (without.insert(record.roster).second && std::ranges::any_of(tests, is_listed)) return id;
  }
  return 0;
}

}  // namespace

FailingConditions::FailingConditions(const History& history, const std::optional<TestKey>& test,
                                     std::span<const Trial> trials)
    : history_(history) {
  size_t flakes = 0;
  for (const Trial& trial : trials) {
    if (!trial.is_flake()) continue;
    const size_t tests = test ? history.roster(history.record(trial.record)).size() : 0;
    fewest_tests_ = flakes++ ? std::min(fewest_tests_, tests) : tests;
  }
  if (flakes == 0) return;

  Sample sample(history, test, trials);
  std::vector<TestId> blamed;
  const auto require = [&](const Condition& condition) {
    conditions_.push_back(condition.holds);
    blamed.insert(blamed.end(), condition.blamed.begin(), condition.blamed.end());
  };
  std::vector<Candidates> families;
  if (flakes >= conditions::kLeastFlakes)
    families = {by_order(sample), by_machine_or_context(sample), by_hour(sample), by_pace_of_others(sample),
                by_time_limit(sample)};
  std::erase_if(families, [](const Candidates& family) { return family.tried == 0; });
  while (causes_.size() < kMostCauses) {
    const std::optional<Tested> found = surest_cause(sample, families);
    if (!found) break;
    causes_.push_back(describe_cause(*found));
    if (found->condition->survives_a_fix) require(*found->condition);
    sample.split_by(found->condition->holds);
  }
  if (const std::optional<Condition> suspected = causes_.empty() ? suspected_order(sample) : std::nullopt)
    require(*suspected);
  if (!blamed.empty()) last_with_blamed_test_ = last_listing(history, blamed);
}

bool FailingConditions::held_in(const Trial& trial) const {
  if (!conditions_.empty() && trial.record <= last_with_blamed_test_)
    return std::ranges::any_of(conditions_, [&](const auto& holds) { return holds(trial).value_or(false); });
  return trial.inferred || !fewest_tests_ ||
         2 * size_t{history_.roster(history_.record(trial.record)).size()} > fewest_tests_;
}

uint32_t passes_to_rule_out(stats::Beta old_rate, double chance) {
  constexpr uint32_t kMostPasses = 100'000'000;
  std::array<uint32_t, 2> range{kLeastPassesToRuleOut, kMostPasses};
  for (auto& [low, high] = range; low < high;) {
    const uint32_t middle = std::midpoint(low, high);
    old_rate.probability_of_passes(middle) < chance ? high = middle : low = middle + 1;
  }
  return range[0];
}

std::vector<Trial> under_failing_conditions(const History& history, const TestKey& test,
                                            std::span<const Trial> trials) {
  const FailingConditions conditions(history, test, trials);
  std::vector<Trial> kept;
  std::ranges::copy_if(trials, std::back_inserter(kept),
                       [&](const Trial& trial) { return trial.failed || conditions.held_in(trial); });
  return kept;
}

}  // namespace flakecast
