// Runs the hunted test under a condition, within the budget, and keeps count. Private to this folder.
#pragma once

#include <random>

#include "hunt/hunt.hpp"

namespace flakecast::hunt {

/// Thrown when the budget is spent or a signal came. The findings say which.
struct Stopped : std::exception {};

struct Trial {
  Outcome outcome = outcome::unknown;  ///< unknown if the run did not get to the test
  Words before{};                      ///< the tests that ran before it
  uint32_t seed = 0;
};

class Trials {
 public:
  Trials(runners::Suite& suite, const Request& request, Findings& findings);

  /// Counted in the findings. Throws Error if the first run of all does not run the test.
  Trial under(Condition condition);
  /// The test after just these, not counted under any condition.
  Trial after(Words others, uint32_t seed, runners::Suite::Form form = runners::Suite::Form::exact);
  /// What a person would type for that, with its secrets masked.
  Words command_for(Words others, uint32_t seed) const;

  void note(std::string text);

 private:
  runners::Selection in_failing_order() const;
  runners::Selection shuffled();
  Trial run(const runners::Selection& selection, runners::Suite::Form form = runners::Suite::Form::exact);
  void check_order(const runners::Selection& selection, const Trial& trial);
  Trial read(const runners::RunResult& result);

  runners::Suite& suite_;
  const Request& request_;
  Findings& findings_;
  std::string key_;
  runners::Clock::time_point start_ = runners::Clock::now();
  std::optional<Words> other_tests_;  ///< of the whole suite, once it has run
  std::mt19937 random_{1};            // NOLINT(bugprone-random-generator-seed): a hunt can be repeated
};

/// The probability that so many of all the failures would fall to `high` by chance: Fisher's test, one-sided.
double chance_of_excess(Count high, Count low);

}  // namespace flakecast::hunt
