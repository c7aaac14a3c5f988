// The runs that are compared, and the conditions that they are compared by.
#pragma once

#include <flakecast/conditions.hpp>

namespace flakecast::conditions {

/// Nothing if the record does not say.
using Holds = std::function<std::optional<bool>(const Trial&)>;

struct Condition {
  std::string kind;
  std::vector<std::string> values;
  std::string phrase;  ///< follows "runs", as in "runs on runner mac-3"
  std::string advice;
  Holds holds;
  bool survives_a_fix = true;  ///< false for what the flake itself brings about
  std::vector<TestId> blamed{};
};

/// The conditions of one family that are worth a test, and how many were looked at to find them.
struct Candidates {
  std::vector<Condition> conditions{};
  size_t tried = 0;
};

/// A condition whose p-value, times the number tried in its family, is above this is no cause.
inline constexpr double kFalseCauseRate = 0.02;
inline constexpr size_t kLeastFlakes = 4;

/// The latest passes and flakes, in groups within which chance alone would spread the flakes evenly.
class Sample {
 public:
  Sample(const History& history, const std::optional<TestKey>& test, std::span<const Trial> trials);

  const History& history() const { return history_; }
  const std::optional<TestKey>& test() const { return test_; }
  /// Only those of groups that have a flake.
  const std::vector<Trial>& trials() const { return trials_; }
  const std::vector<Trial>& flakes() const { return flakes_; }

  /// One for each group.
  std::vector<stats::Comparison> compare(const Holds& holds) const;
  /// Splits each group by a cause, so that another must explain what this one does not.
  void split_by(const Holds& holds);

 private:
  History history_;
  std::optional<TestKey> test_;
  std::vector<Trial> trials_, flakes_;
  std::vector<uint32_t> groups_;  ///< of each trial
  uint32_t group_count_ = 0;
};

/// The seconds that the test took, on its first failed try if it has one; or that the job took. 0 is unknown.
double seconds_of(const History& history, const std::optional<TestKey>& test, const Trial& trial);

/// For too few flakes to name a cause: after any test that came before all of them, and before none of the passes so
/// far. Nothing if there is none.
std::optional<Condition> suspected_order(const Sample& sample);

// A family each.
Candidates by_order(const Sample& sample);
Candidates by_machine_or_context(const Sample& sample);
Candidates by_hour(const Sample& sample);
Candidates by_pace_of_others(const Sample& sample);
Candidates by_time_limit(const Sample& sample);

}  // namespace flakecast::conditions
