#include "verdict/index/red_index.hpp"

#include <fmt/format.h>

#include <boost/container/flat_set.hpp>
#include <flakecast/time.hpp>
#include <ranges>
#include <utility>

namespace flakecast::verdict::index {
namespace {

uint32_t commonest_signature(std::span<const Failure> failures) {
  if (std::ranges::adjacent_find(failures, std::not_equal_to(), &Failure::signature) == failures.end())
    return failures.front().signature;
  std::unordered_map<uint32_t, uint32_t> counts;
  uint32_t commonest = failures.front().signature;
  for (const Failure& failure : failures) {
    const uint32_t count = ++counts[failure.signature];
    if (count > counts[commonest]) commonest = failure.signature;
  }
  return commonest;
}

}  // namespace

RedIndex::RedIndex(const history::RepositoryHistory& repository, const SeriesIndex& series,
                   const Signatures& signatures, const model::Clues& clues, const model::Overrides& overrides,
                   const Parameters& parameters)
    : history_(repository.history()), series_(series), parameters_(parameters) {
  const History& history = history_;
  size_t reds = 0;
  size_t most_failures = 0;
  for (const Record& record : history.records()) {
    if (!is_red(record)) continue;
    ++reds;
    most_failures += std::max(record.results.count, 1U);
  }
  reds_.reserve(reds);
  failures_.reserve(most_failures);  // so that they never move
  const Time lately = parameters.seconds("chance.lately"_p);
  RecordId lately_from = 0;
  RecordId lately_until = 0;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    if (!is_red(history.record(id))) continue;
    Red& red = reds_.emplace_back();
    red.number = history.links(id).verdict;
    const RecordId in_whole = repository.id_in_whole(id);
    red.number_in_whole = repository.whole().links(in_whole).verdict;
    red.record = id;
    red.step = history.record(id).step;
    const Time time = time_of(history.record(id));
    while (time_of(history.record(lately_from)) < time - lately) ++lately_from;
    while (lately_until < history.records().size() && time_of(history.record(lately_until)) <= time + lately)
      ++lately_until;
    red.lately_from = lately_from;
    red.lately_until = lately_until;
    if (const auto given = clues.find(in_whole); given != clues.end()) red.clues = given->second;
    if (red.clues.empty() && series.timed_out(id)) add_clue(red, time_out_clue(id));
    if (const auto given = overrides.find(in_whole); given != overrides.end()) red.overrides = given->second;
    add_failures(red, signatures);
    red.signature = commonest_signature(red.failures);
    const bool in_tests = red.failures.front().test != kNone;
    if (const double usual = series.usual_duration(id); usual > 0)
      red.share_of_usual_time = std::max(0.0, duration_of(history.record(id)) / usual);
    red.ending = in_tests ? kInTests : ending_of(red);
    red.lists_only_failures = in_tests && lists_only_failures(id);
    if (in_tests && failed_at_unusual_step(id)) {
      add_clue(red, {{cause::broken, parameters["unusual_step.weight"_p],
                      fmt::format("it failed at \"{}\", which is not where its tests fail", history.text(red.step))}});
    }
    // Which shard a test's failures fall in says nothing of the machines.
    red.alternates = !(in_tests && history.job_of(id).sharded) && alternates(id);
    red.repeats_last_failure = repeats_last_failure(red);
    red.no_runner = !deciding_clue(red) && never_had_a_runner(id);
  }
}

model::GivenClue RedIndex::time_out_clue(RecordId id) const {
  const Time minutes = static_cast<Time>(duration_of(history_.record(id))) / kMinute;
  return {{cause::broken, parameters_["time_out.weight"_p],
           fmt::format("it ran out of time: it was stopped after {}, where a pass takes {}",
                       format_duration(minutes * kMinute), format_duration(series_.usual_duration(id)))}};
}

void RedIndex::add_clue(Red& red, model::GivenClue clue) {
  std::vector<model::GivenClue>& all = clues_.emplace_back(red.clues.begin(), red.clues.end());
  all.insert(all.begin() + std::ssize(model::clues_about(all, kNone)), std::move(clue));
  red.clues = all;
}

void RedIndex::add_failures(Red& red, const Signatures& signatures) {
  const Record& record = history_.record(red.record);
  const size_t first = failures_.size();
  const auto add = [&](TestId test, Name message, uint32_t tries) {
    failures_.push_back(
        {static_cast<uint32_t>(failures_.size()), red.record, test, signatures.of(message), message, tries});
  };
  for (const Array<Result> tries : failed_tests(history_, record))
    add(tries.back().test, tries.back().message, std::ranges::count(tries, outcome::fail, &Result::outcome));
  if (failures_.size() == first) add(kNone, record.message, 1);
  red.failures = std::span(failures_).subspan(first);
}

Ending RedIndex::ending_of(const Red& red) const {
  const Parameters& p = parameters_;
  const double share = red.share_of_usual_time;
  if (share <= 0) return kUntimed;
  if (share < p["ending.at_once_below"_p] && duration_of(history_.record(red.record)) < p["ending.at_once_within"_p])
    return kAtOnce;
  if (share < p["ending.early_below"_p]) return kEarly;
  return share <= p["ending.late_above"_p] ? kOnTime : kLate;
}

bool RedIndex::lists_only_failures(RecordId id) const {
  const auto recent = std::views::reverse(series_.decided_before(id, parameters_.count("limits.runs_back"_p)));
  const auto green =
      std::ranges::find_if(recent, [&](RecordId other) { return history_.record(other).outcome == outcome::pass; });
  return green != recent.end() && !history_.record(*green).roster;
}

/// A job that fails at another step than its tests do has more wrong with it than those tests.
bool RedIndex::failed_at_unusual_step(RecordId id) const {
  const Name step = history_.record(id).step;
  size_t elsewhere = 0;
  for (const RecordId other : series_.decided_before(id, parameters_.count("limits.runs_back"_p))) {
    const Red* earlier = find(other);
    if (!earlier || earlier->ending != kInTests) continue;
    if (earlier->step == step) return false;
    ++elsewhere;
  }
  return step && elsewhere >= parameters_.count("unusual_step.least_failures"_p);
}

bool RedIndex::alternates(RecordId id) const {
  const auto runs = series_.decided_before(id, parameters_.count("alternation.runs"_p));
  const size_t least = parameters_.count("alternation.least_changes"_p);
  if (series_.count_failures(runs) < least) return false;
  boost::container::flat_set<uint32_t> changes;  // on which a failure followed a pass
  for (bool failing = true; const RecordId earlier : runs) {
    const bool failed = history_.record(earlier).outcome != outcome::pass;
    if (!std::exchange(failing, failed) && failed) changes.insert(history_.revision_of(earlier).change);
  }
  return changes.size() >= least;
}

bool RedIndex::repeats_last_failure(const Red& red) const {
  if (red.ending != kInTests) {
    const auto last = series_.decided_before(red.record, 1);
    return !last.empty() && history_.record(last.front()).outcome != outcome::pass;
  }
  // The job's last whole run, since the test may have been in another shard.
  const auto last_of = [&](const JobRun& run) { return history_.records_of(run).back(); };
  const auto has_result = [&](RecordId id) { return is_decided(history_.record(id)); };
  const auto failed_it = [&](RecordId id) {
    return std::ranges::any_of(red.failures, [&](const Failure& failure) {
      return history_.outcome_of(history_.record(id), failure.test) == outcome::fail;
    });
  };
  const Array<JobRun> runs = history_.runs_of(history_.job_of(red.record));
  for (auto run = std::ranges::lower_bound(runs, red.record, {}, last_of); run != runs.begin();) {
    const Array<RecordId> shards = history_.records_of(*--run);
    if (run->complete && std::ranges::any_of(shards, has_result)) return std::ranges::any_of(shards, failed_it);
  }
  return false;
}

bool RedIndex::never_had_a_runner(RecordId id) const {
  const Parameters& p = parameters_;
  const Record& record = history_.record(id);
  if (record.runner || record.step || record.roster || !record.job || !record.finished_at) return false;
  // A missing runner means something only where this job's records usually name one.
  if (std::ranges::none_of(series_.decided_before(id, p.count("structure.habit_runs"_p)),
                           [&](RecordId earlier) { return history_.record(earlier).runner != 0; }))
    return false;
  const Time queued = record.queued_at ? record.queued_at : record.started_at;
  if (!queued) return false;
  if (record.finished_at - queued >= p.seconds("structure.queue_limit"_p)) return true;
  return record.outcome == outcome::fail &&
         (duration_of(record) <= p["structure.clock_skew"_p] || record.started_at == record.queued_at);
}

}  // namespace flakecast::verdict::index
