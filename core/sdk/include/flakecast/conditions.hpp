// What sets the runs in which a test or a job flaked apart from those in which it passed.
#pragma once

#include <flakecast/finding.hpp>
#include <flakecast/timelines.hpp>
#include <functional>

namespace flakecast {

/// Tries the order of the tests, the runner, the pool, each entry of the context, the hour, the pace of the other tests
/// and the duration. Runs are compared only with those of the same job in the same stretch of steady behaviour.
/// The probability that it names a cause where there is none is at most 2%, however many things were tried.
class FailingConditions {
 public:
  /// `trials` are those of the test, or of a job if there is no test, oldest first. Failures that are no flakes are
  /// left out. The history's storage must outlive this.
  FailingConditions(const History& history, const std::optional<TestKey>& test, std::span<const Trial> trials);

  /// The surest first. Empty if nothing stands out.
  const std::vector<FlakeCause>& causes() const { return causes_; }

  /// True if a pass says something about the flake: one of its causes held, or the test that it blames is gone.
  /// Where none is known, a test must have run among more than half as many tests as in the smallest run in which it
  /// flaked; and after a test that came before all its flakes and none of its passes, if there is one.
  bool held_in(const Trial& trial) const;

 private:
  History history_;
  std::vector<FlakeCause> causes_;
  std::vector<std::function<std::optional<bool>(const Trial&)>> conditions_;
  size_t fewest_tests_ = 0;
  RecordId last_with_blamed_test_ = kNone;
};

/// The trials without the passes that say nothing about the test's flakes.
std::vector<Trial> under_failing_conditions(const History& history, const TestKey& test, std::span<const Trial> trials);

inline constexpr uint32_t kLeastPassesToRuleOut = 10;
inline constexpr double kChanceToRuleOut = 0.003;

/// How many such passes in a row would be less likely than `chance` at the old rate.
uint32_t passes_to_rule_out(stats::Beta old_rate, double chance = kChanceToRuleOut);

}  // namespace flakecast
