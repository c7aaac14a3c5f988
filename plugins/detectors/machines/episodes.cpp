#include "episodes.hpp"

#include <algorithm>
#include <flakecast/describe.hpp>
#include <flakecast/stats.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

namespace flakecast::machines {
namespace {

constexpr double kFaultyShare = 0.02;
constexpr double kPassRatio = 0.45;
constexpr double kBlamedRatio = 100;
/// An episode opens with a blamed red, and lasts while a fault is at least this likely.
constexpr double kStillFaulty = 0.1;

constexpr size_t kContext = 12;

Episode cut_episode(const History& history, Name owner, const std::vector<RecordId>& jobs, size_t first, size_t last) {
  const size_t from = first - std::min(first, kContext);
  Episode episode{.owner = owner,
                  .reds = {},
                  .timeline = {jobs.begin() + from, jobs.begin() + std::min(jobs.size(), last + 1 + kContext)},
                  .first = first - from,
                  .last = last - from,
                  .start = needed_at(history.record(jobs[first]))};
  for (size_t at = first; at <= last; ++at) {
    if (!history.verdict_of(jobs[at])) continue;
    episode.reds.push_back(jobs[at]);
    episode.end = std::max(episode.end, time_of(history.record(jobs[at])));
  }
  return episode;
}

}  // namespace

std::vector<RecordId> Episode::passes_before(const History& history) const {
  std::vector<RecordId> passes(timeline.begin(), timeline.begin() + first);
  std::erase_if(passes, [&](RecordId id) { return history.verdict_of(id); });
  return passes;
}

std::vector<Episode> find_episodes(const History& history, Name owner, std::vector<RecordId> jobs,
                                   const std::function<bool(const Verdict&)>& blamed, EpisodeTimes times) {
  // Only passes and the machine's own failures say anything about it.
  std::erase_if(jobs, [&](RecordId id) {
    const Verdict* verdict = history.verdict_of(id);
    return verdict ? verdict->cause != cause::infra || !blamed(*verdict) : history.record(id).outcome != outcome::pass;
  });
  std::vector<std::pair<Time, RecordId>> starts;
  starts.reserve(jobs.size());
  for (const RecordId id : jobs) starts.emplace_back(needed_at(history.record(id)), id);
  std::ranges::stable_sort(starts, {}, &std::pair<Time, RecordId>::first);
  std::ranges::transform(starts, jobs.begin(), &std::pair<Time, RecordId>::second);
  std::vector<stats::Step> steps;
  for (size_t at = 0; at < jobs.size(); ++at) {
    const double gap = at ? starts[at].first - starts[at - 1].first : 0;
    steps.push_back(
        {history.verdict_of(jobs[at]) ? kBlamedRatio : kPassRatio, std::min(0.3, 0.005 + gap / times.lasts)});
  }
  const std::vector<double> faulty = stats::fault_probabilities(steps, kFaultyShare);

  std::vector<Episode> episodes;
  for (size_t first = 0; first < jobs.size(); ++first) {
    if (!history.verdict_of(jobs[first])) continue;
    size_t last = first;
    size_t end = first + 1;
    for (bool recovered = false; end < jobs.size(); ++end) {
      const Time quiet = starts[end].first - starts[last].first;
      recovered |= faulty[end] < kStillFaulty;
      if (quiet > (recovered ? times.relapse : times.silence)) break;
      if (!history.verdict_of(jobs[end])) continue;
      last = end;
      recovered = false;
    }
    Episode& episode = episodes.emplace_back(cut_episode(history, owner, jobs, first, last));
    const Time quiet = history.now() - episode.end;
    episode.over = end < jobs.size() || (episode.end && quiet > times.silence) ||
                   (faulty.back() < kStillFaulty && (!episode.end || quiet > times.relapse / 4));
    first = last;
  }
  return episodes;
}

void describe_failures(const History& history, const std::vector<RecordId>& reds, Finding& finding) {
  const auto unserved =
      std::ranges::count_if(reds, [&](RecordId id) { return history.verdict_of(id)->no_runner != 0; });
  if (unserved) finding.tell(fmt::format("{} never got a runner.", counted(unserved, "job")));
  finding.tell(describe_signatures(history, reds));
  const std::vector<std::string> steps = values_of(history, reds, &Record::step);
  if (steps.size() == 1) finding.tell(fmt::format("They failed at the step \"{}\".", steps.front()));
}

}  // namespace flakecast::machines
