#include "verdict/structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/time.hpp>

namespace flakecast {
namespace {

/// Clocks and API calls of one service disagree by this much.
constexpr Time kSlack = 5;
/// A job that is told to stop is killed after five minutes.
constexpr Time kLongestStop = 6 * kMinute;
/// GitHub gives up on a queued job after a day.
constexpr Time kQueueLimit = kDay - 10 * kMinute;
constexpr double kLongestSummary = 2 * kMinute;
/// How many of a job's earlier records show its habits.
constexpr size_t kHabit = 30;

std::string_view matrix_of(std::string_view job) { return job.substr(0, std::min(job.find(" ("), job.find(" :: "))); }

std::optional<Case::Settlement> by_clue(const Case& red) {
  const GivenClue* heaviest = nullptr;
  for (const GivenClue& clue : red.clues) {
    if (clue.test == kNone && (!heaviest || clue.weight > heaviest->weight)) heaviest = &clue;
  }
  if (!heaviest || heaviest->weight <= 1) return std::nullopt;
  const Cause named = heaviest->cause;
  // An upload that failed after tests did is the lesser news.
  const bool settles = named == cause::superseded || named == cause::collateral || named == cause::cancelled ||
                       (named == cause::upload && red.ending != kInTests);
  if (!settles) return std::nullopt;
  return Case::Settlement{named, std::min(0.99, heaviest->weight / (heaviest->weight + 1)), heaviest->reason};
}

}  // namespace

Structure::Structure(const Casebook& casebook)
    : casebook_(casebook), history_(casebook.history()), reds_of_run_(history_.runs().size()) {
  for (RecordId id = 0; id < history_.records().size(); ++id) {
    if (is_red(history_.record(id))) reds_of_run_[history_.links(id).run].push_back(id);
  }
  for (const Run& run : history_.runs()) {
    const RecordId first = history_.records_of(run).front();
    if (run.created_at) runs_of_lane_[lane_of(first)].push_back({run.created_at, first});
  }
  for (auto& entry : runs_of_lane_) std::ranges::sort(entry.second);
}

Structure::Lane Structure::lane_of(RecordId id) const {
  const Revision& revision = history_.revision_of(id);
  const Record& record = history_.record(id);
  return {record.repo, record.workflow, revision.place == place::trunk,
          revision.place == place::trunk ? revision.line : revision.change};
}

void Structure::settle(Case& red, Horizon horizon) const {
  const Record& record = history_.record(red.record);
  red.settlement = by_clue(red);
  red.no_runner = !red.settlement && never_had_a_runner(red);
  if (red.settlement || red.no_runner || clue_factor(red, cause::infra) >= kCertainWeight) return;
  if (!record.job) red.settlement = as_whole_run(red.record, horizon);
  if (red.settlement) return;
  if (record.outcome == outcome::cancelled) {
    // A time-out also ends as a cancellation. If a clue says more than that someone stopped it, it is weighed.
    if (std::ranges::none_of(red.clues, is_about_a_failure)) red.settlement = as_cancellation(red.record, horizon);
  } else if (red.ending != kInTests && clue_factor(red, cause::broken) <= 1) {
    red.settlement = as_summary(red.record);
  }
}

bool Structure::never_had_a_runner(const Case& red) const {
  const Record& record = history_.record(red.record);
  if (record.runner || record.step || record.roster || !record.job || !record.finished_at) return false;
  // A missing runner means something only where this job's records usually name one.
  const auto earlier = casebook_.decided_before(red.record, kHabit);
  const auto named = std::ranges::count_if(earlier, [&](RecordId id) { return history_.record(id).runner != 0; });
  if (named == 0) return false;
  const Time queued = record.queued_at ? record.queued_at : record.started_at;
  if (!queued) return false;
  if (record.finished_at - queued >= kQueueLimit) return true;
  return record.outcome == outcome::fail && (duration_of(record) <= kSlack || record.started_at == record.queued_at);
}

RecordId Structure::red_before(RecordId id) const {
  const Record& record = history_.record(id);
  const Time queued = record.queued_at ? record.queued_at : record.started_at;
  if (!queued) return kNone;
  RecordId found = kNone;
  for (const RecordId other : reds_of_run_[history_.links(id).run]) {
    const Record& red = history_.record(other);
    if (other >= id || red.finished_at > queued + kSlack) break;
    if (history_.links(other).series == history_.links(id).series) continue;
    const auto replaces = [&](RecordId later) { return later > other && later < id; };
    if (red.attempt != record.attempt &&
        std::ranges::any_of(history_.records_of(history_.sequence_of(other)), replaces))
      continue;
    if (red.outcome == outcome::fail) return other;
    found = std::min(found, other);
  }
  return found;
}

Structure::Settlement Structure::as_summary(RecordId id) const {
  const RecordId sibling = red_before(id);
  if (sibling == kNone) return std::nullopt;
  struct {
    double followed = 0, ignored = 0, failed_alone = 0, passed_alone = 0;
  } habit;
  for (const RecordId earlier : casebook_.decided_before(id, kHabit)) {
    const bool failed = history_.record(earlier).outcome == outcome::fail;
    ++(red_before(earlier) != kNone ? (failed ? habit.followed : habit.ignored)
                                    : (failed ? habit.failed_alone : habit.passed_alone));
  }
  const double duration = std::max(duration_of(history_.record(id)), casebook_.usual_duration(id));
  const bool has_own_words = casebook_.case_of(id)->signature != 0;
  const bool brief = duration > 0 && duration <= kLongestSummary;
  // A summary may wait for some jobs and not for others.
  const bool follows =
      brief ? habit.ignored < 3 * (habit.followed + 1) &&
                  (has_own_words ? habit.followed > habit.failed_alone : habit.failed_alone <= habit.followed + 1)
            : habit.followed >= 4 * (habit.ignored + 1) && habit.passed_alone >= 4 * (habit.failed_alone + 1);
  if (!follows) return std::nullopt;
  std::string reason = fmt::format("it waited for {}, which was red", history_.job_title(history_.record(sibling)));
  if (habit.followed > 0) {
    reason += fmt::format("; it also failed {} of the last {} times that a job before it was red", habit.followed,
                          habit.followed + habit.ignored);
  }
  return Case::Settlement{cause::collateral,
                          std::min(0.99, (habit.followed + 3) / (habit.followed + habit.ignored + 3.5)), reason};
}

Structure::Settlement Structure::as_whole_run(RecordId id, Horizon horizon) const {
  for (const RecordId other : reds_of_run_[history_.links(id).run]) {
    const Record& job = history_.record(other);
    if (horizon.shows(other) && job.job && job.outcome == outcome::fail && job.attempt == history_.record(id).attempt) {
      return Case::Settlement{cause::collateral, 0.99, fmt::format("its job {} failed", history_.job_title(job))};
    }
  }
  return std::nullopt;
}

std::optional<std::pair<Time, RecordId>> Structure::newer_run(RecordId id, Horizon horizon) const {
  const auto lane = runs_of_lane_.find(lane_of(id));
  const Record& record = history_.record(id);
  if (lane == runs_of_lane_.end() || !record.finished_at) return std::nullopt;
  // Without its creation time a run is dated by its first job, which is queued only once the old run has stopped.
  const Time latest = record.finished_at + (record.run_created_at ? kSlack : kLongestStop);
  const Time earliest = std::max(record.finished_at - kLongestStop, history_.run_of(id).created_at + 1);
  std::optional<std::pair<Time, RecordId>> nearest;
  for (auto run = std::ranges::lower_bound(lane->second, Shift{earliest, 0});
       run != lane->second.end() && run->time <= latest; ++run) {
    const std::pair candidate(std::abs(record.finished_at - run->time), run->record);
    if (horizon.shows(run->record) && (!nearest || candidate < *nearest)) nearest = candidate;
  }
  return nearest;
}

bool Structure::outlives_failures(RecordId id) const {
  const auto outlived = [&](RecordId earlier) {
    const Record& job = history_.record(earlier);
    return std::ranges::any_of(reds_of_run_[history_.links(earlier).run], [&](RecordId other) {
      const Record& red = history_.record(other);
      return red.outcome == outcome::fail && red.attempt == job.attempt &&
             red.finished_at + 2 * kMinute < job.finished_at &&
             matrix_of(history_.text(red.job)) == matrix_of(history_.text(job.job));
    });
  };
  return std::ranges::count_if(casebook_.decided_before(id, 4 * kHabit), outlived) >= 2;
}

std::optional<std::pair<Time, RecordId>> Structure::failed_sibling(RecordId id, Horizon horizon) const {
  const Record& record = history_.record(id);
  std::optional<std::pair<Time, RecordId>> nearest;
  for (const RecordId other : reds_of_run_[history_.links(id).run]) {
    const Record& sibling = history_.record(other);
    if (!horizon.shows(other) || sibling.outcome != outcome::fail || sibling.attempt != record.attempt) continue;
    const Time gap = record.finished_at && sibling.finished_at ? record.finished_at - sibling.finished_at : 0;
    const bool same_matrix = matrix_of(history_.text(record.job)) == matrix_of(history_.text(sibling.job));
    if (gap < -kSlack || gap > (same_matrix ? kLongestStop : kMinute / 2)) continue;
    if (!nearest || std::abs(gap) < nearest->first) nearest = {std::abs(gap), other};
  }
  return nearest;
}

Structure::Settlement Structure::as_cancellation(RecordId id, Horizon horizon) const {
  const auto newer = newer_run(id, horizon);
  auto sibling = failed_sibling(id, horizon);
  if (sibling && sibling->first > kSlack && outlives_failures(id)) sibling.reset();
  if (newer && (!sibling || newer->first <= std::min(sibling->first, kSlack) || sibling->first > kMinute)) {
    return Case::Settlement{cause::superseded, sibling ? 0.8 : 0.97,
                            fmt::format("it was stopped within {} of the start of a newer run, {}",
                                        format_duration(std::max<Time>(newer->first, 1)),
                                        history_.text(history_.record(newer->second).run_id))};
  }
  if (!sibling) return Case::Settlement{cause::cancelled, 0.6, "it was stopped, and the history shows no cause"};
  const Record& failed = history_.record(sibling->second);
  if (!failed.finished_at || !history_.record(id).finished_at) {
    return Case::Settlement{cause::collateral, 0.75,
                            fmt::format("it was stopped in a run where {} failed", history_.job_title(failed))};
  }
  return Case::Settlement{
      cause::collateral, newer ? 0.8 : 0.95,
      fmt::format("it was stopped {} after {} failed", format_duration(sibling->first), history_.job_title(failed))};
}

}  // namespace flakecast
