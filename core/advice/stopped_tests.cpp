#include "advice/stopped_tests.hpp"

#include <algorithm>
#include <flakecast/time.hpp>

namespace flakecast::advice {
namespace {

/// A test has stopped once its job has passed this often without it, over this long.
constexpr ptrdiff_t kGreenRunsWithout = 10;
constexpr Time kStoppedAfter = 7 * kDay;
/// Or once its repository has gone on without it for this long, and for twice the longest gap between its last runs.
constexpr Time kJobStoppedAfter = 30 * kDay;
constexpr size_t kLastRuns = 10;
/// Or after this long, even in a repository that is silent altogether.
constexpr Time kSurelyStoppedAfter = 90 * kDay;

}  // namespace

std::optional<Time> stopped_for(const History& history, std::span<const Trial> trials) {
  const auto time_at = [&](RecordId id) { return time_of(history.record(id)); };
  if (trials.empty() || !time_at(trials.back().record)) return std::nullopt;
  const RecordId last = trials.back().record;
  RecordId latest = history.records().size() - 1;
  while (history.record(latest).repo != history.record(last).repo) --latest;
  const Time missed = time_at(latest) - time_at(last);

  const Array<RecordId> runs = history.records_of(history.series_of(last));
  const auto greens = std::count_if(std::ranges::upper_bound(runs, last), runs.end(),
                                    [&](RecordId id) { return history.record(id).outcome == outcome::pass; });
  Time longest_gap = 0;
  for (size_t at = trials.size() - std::min(trials.size(), kLastRuns) + 1; at < trials.size(); ++at)
    longest_gap = std::max(longest_gap, time_at(trials[at].record) - time_at(trials[at - 1].record));

  const Time absent = history.now() - time_at(last);
  const bool has_stopped = (greens >= kGreenRunsWithout && missed >= kStoppedAfter) ||
                           missed > std::max(kJobStoppedAfter, 2 * longest_gap) || absent > kSurelyStoppedAfter;
  return has_stopped ? std::optional(absent) : std::nullopt;
}

}  // namespace flakecast::advice
