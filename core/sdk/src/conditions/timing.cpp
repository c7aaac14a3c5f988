// How long things took: the other tests of the run, and the flaky test or job itself.
#include <fmt/core.h>

#include <algorithm>
#include <flakecast/time.hpp>
#include <numeric>

#include "sample.hpp"

namespace flakecast::conditions {
namespace {

constexpr std::array kSlowFactors{1.2, 1.5, 2.0};
constexpr size_t kLeastOthers = 5;
/// The usual pace is that of a job's latest passes.
constexpr size_t kPassesForUsual = 25;

/// Failures at a limit take this near to the same time, and a tenth of the passes take this share of it.
constexpr double kLimitTolerance = 0.1;
constexpr double kNearLimit = 0.6;

/// The mean seconds of the tests that simply passed, this one aside, and their number.
std::pair<double, size_t> pace_of_others(const History& history, const TestKey& test, const Trial& trial) {
  const Record& record = history.record(trial.record);
  const Array<float> durations = history.durations(record);
  if (durations.empty()) return {0, 0};
  const Array<TestId> roster = history.roster(record);
  double seconds = std::accumulate(durations.begin(), durations.end(), 0.0);
  size_t count = roster.size();
  history.for_each_eventful_test(record, [&](Array<Result> tries) {
    const auto found = std::ranges::lower_bound(roster, tries.front().test);
    if (found == roster.end()) return;
    seconds -= durations[found - roster.begin()];
    --count;
  });
  if (history.tries(record, trial.test).empty()) {
    seconds -= seconds_of(history, test, trial);
    --count;
  }
  return {count >= kLeastOthers ? seconds / count : 0, count};
}

struct UsualPace {
  double seconds;
  double tests;
};

std::map<uint32_t, UsualPace> usual_paces(const Sample& sample, const TestKey& test) {
  std::map<uint32_t, std::array<std::vector<double>, 2>> by_job;
  for (auto trial = sample.trials().rbegin(); trial != sample.trials().rend(); ++trial) {
    auto& [seconds, tests] = by_job[trial->job];
    if (trial->failed || seconds.size() == kPassesForUsual) continue;
    if (const auto [pace, count] = pace_of_others(sample.history(), test, *trial); pace > 0) {
      seconds.push_back(pace);
      tests.push_back(count);
    }
  }
  std::map<uint32_t, UsualPace> usual;
  for (const auto& [job, seen] : by_job) {
    if (!seen[0].empty()) usual[job] = {stats::median(seen[0]), stats::median(seen[1])};
  }
  return usual;
}

std::string seconds_phrase(double seconds) {
  return seconds < 10 ? fmt::format("{:.2g} s", seconds) : format_duration(seconds);
}

}  // namespace

Candidates by_pace_of_others(const Sample& sample) {
  const std::optional<TestKey> test = sample.test();
  if (!test) return {};
  const std::map<uint32_t, UsualPace> usual = usual_paces(sample, *test);
  if (usual.empty()) return {};
  Candidates candidates{.tried = kSlowFactors.size()};
  for (const double factor : kSlowFactors) {
    const Holds holds = [history = sample.history(), test = *test, usual,
                         factor](const Trial& trial) -> std::optional<bool> {
      const auto [pace, count] = pace_of_others(history, test, trial);
      const auto own = usual.find(trial.job);
      // A run that stopped early has other tests.
      if (pace <= 0 || own == usual.end() || std::abs(count - own->second.tests) > 0.1 * own->second.tests)
        return std::nullopt;
      return pace >= factor * own->second.seconds;
    };
    const size_t slow = std::ranges::count(sample.flakes(), std::optional(true), holds);
    if (slow < kLeastFlakes || 2 * slow < sample.flakes().size()) break;
    candidates.conditions.push_back(
        {"slow_neighbours",
         {},
         fmt::format("in which the other tests took at least {} times as long as usual", factor),
         "It fails on a busy machine. Wait for the event that it needs, and not for a fixed time.",
         holds});
  }
  return candidates;
}

Candidates by_time_limit(const Sample& sample) {
  std::vector<double> failed;
  std::vector<double> passed;
  for (const Trial& trial : sample.trials()) {
    if (const double seconds = seconds_of(sample.history(), sample.test(), trial); seconds > 0)
      (trial.failed ? failed : passed).push_back(seconds);
  }
  if (failed.size() < kLeastFlakes || passed.empty()) return {};
  const double limit = stats::median(failed);
  const auto share = [](const std::vector<double>& all, double low, double high) {
    return std::ranges::count_if(all, [&](double each) { return each >= low && each <= high; }) /
           static_cast<double>(all.size());
  };
  const double low = (1 - kLimitTolerance) * limit;
  const double high = (1 + kLimitTolerance) * limit;
  Candidates candidates{.tried = 1};
  // Times of a few milliseconds are rounded to so few values that any of them looks like a limit.
  if (limit < 0.1 || share(failed, low, high) < 0.8 || share(passed, 0, high) < 0.99 ||
      share(passed, kNearLimit * limit, high) < 0.1)
    return candidates;
  candidates.conditions.push_back(
      {"time_limit",
       {seconds_phrase(limit)},
       fmt::format("that took {} or more", seconds_phrase(low)),
       fmt::format("It seems to have a limit of {}, and a usual pass takes {}. Make it faster, or raise the limit.",
                   seconds_phrase(limit), seconds_phrase(stats::median(passed))),
       [history = sample.history(), test = sample.test(), low](const Trial& trial) -> std::optional<bool> {
         const double seconds = seconds_of(history, test, trial);
         return seconds > 0 ? std::optional(seconds >= low) : std::nullopt;
       },
       false});
  return candidates;
}

}  // namespace flakecast::conditions
