#include "sample.hpp"

#include <algorithm>

namespace flakecast::conditions {
namespace {

constexpr ptrdiff_t kMostTrials = 2'000;
constexpr ptrdiff_t kMostTrialsAfterLastFlake = 200;

std::vector<Trial> latest_passes_and_flakes(std::span<const Trial> trials) {
  const auto after_last = std::ranges::find_if(trials.rbegin(), trials.rend(), &Trial::is_flake).base();
  const auto end = after_last + std::min(kMostTrialsAfterLastFlake, trials.end() - after_last);
  std::vector<Trial> kept;
  std::copy_if(end - std::min(kMostTrials, end - trials.begin()), end, std::back_inserter(kept),
               [](const Trial& trial) { return !trial.failed || trial.is_flake(); });
  return kept;
}

}  // namespace

Sample::Sample(const History& history, const std::optional<TestKey>& test, std::span<const Trial> trials)
    : history_(history), test_(test) {
  const std::vector<Trial> latest = latest_passes_and_flakes(trials);
  std::vector<double> failures;
  failures.reserve(latest.size());
  for (const Trial& trial : latest) failures.push_back(trial.failed);
  const std::vector<size_t> points = stats::change_points(failures);
  const auto group_of = [&](size_t at) {
    return std::pair(latest[at].job, std::ranges::upper_bound(points, at) - points.begin());
  };
  std::map<std::pair<uint32_t, ptrdiff_t>, uint32_t> numbers;
  for (size_t at = 0; at < latest.size(); ++at) {
    if (!latest[at].failed) continue;
    numbers.try_emplace(group_of(at), numbers.size());
    flakes_.push_back(latest[at]);
  }
  group_count_ = numbers.size();
  for (size_t at = 0; at < latest.size(); ++at) {
    if (const auto group = numbers.find(group_of(at)); group != numbers.end()) {
      trials_.push_back(latest[at]);
      groups_.push_back(group->second);
    }
  }
}

std::vector<stats::Comparison> Sample::compare(const Holds& holds) const {
  std::vector<stats::Comparison> comparisons(group_count_);
  for (size_t at = 0; at < trials_.size(); ++at) {
    const std::optional<bool> held = holds(trials_[at]);
    if (!held) continue;
    stats::Counts& counts = *held ? comparisons[groups_[at]].with : comparisons[groups_[at]].without;
    ++counts.runs;
    counts.failures += trials_[at].failed;
  }
  return comparisons;
}

void Sample::split_by(const Holds& holds) {
  for (size_t at = 0; at < trials_.size(); ++at) groups_[at] = 2 * groups_[at] + (holds(trials_[at]) == true);
  group_count_ *= 2;
}

double seconds_of(const History& history, const std::optional<TestKey>& test, const Trial& trial) {
  const Record& record = history.record(trial.record);
  if (!test) return duration_of(record);
  if (trial.failed) return history.tries(record, trial.test).front().duration_s;
  const Array<TestId> roster = history.roster(record);
  const auto found = std::ranges::lower_bound(roster, trial.test);
  const bool is_timed = record.durations.count && found != roster.end() && *found == trial.test;
  return is_timed ? history.durations(record)[found - roster.begin()] : 0;
}

}  // namespace flakecast::conditions
