#include "verdict/index/series_index.hpp"

#include <cmath>
#include <flakecast/stats.hpp>
#include <ranges>

namespace flakecast::verdict::index {
namespace {

/// A time-out ends as a cancellation, and is a result all the same.
bool failed_as_cancelled(std::span<const model::GivenClue> clues) {
  return std::ranges::all_of(clues, is_cause_of_failure, &Clue::cause);
}

}  // namespace

SeriesIndex::SeriesIndex(const history::RepositoryHistory& repository, const model::Clues& clues,
                         const Parameters& parameters)
    : history_(repository.history()),
      parameters_(parameters),
      decided_(history_.series().size()),
      failures_so_far_(history_.records().size()),
      decided_so_far_(history_.records().size()) {
  const History& history = history_;
  const auto is_result = [&](RecordId id) {
    if (history.record(id).outcome != outcome::cancelled) return is_decided(history.record(id));
    const auto given = clues.find(repository.id_in_whole(id));
    return given == clues.end() ? timed_out(id) : failed_as_cancelled(given->second);
  };
  std::vector<uint64_t> keys;  // a change, and then a record
  for (uint32_t series = 0; series < decided_.size(); ++series) {
    uint32_t failures = 0;
    keys.clear();
    for (const RecordId id : history.records_of(history.series()[series])) {
      if (history.links(id).series == series) decided_so_far_[id] = decided_[series].size();
      if (!is_result(id)) continue;
      keys.push_back(uint64_t{history.revision_of(id).change} << 32 | id);
      decided_[series].push_back(id);
      failures_so_far_[id] = failures += history.record(id).outcome != outcome::pass;
    }
    std::ranges::sort(keys);
    by_change_.emplace_back(keys.begin(), keys.end());
  }
}

std::span<const RecordId> SeriesIndex::on_change_before(RecordId id, size_t count) const {
  const auto change_of = [&](RecordId record) { return history_.revision_of(record).change; };
  const auto own = std::ranges::equal_range(by_change_[history_.links(id).series], change_of(id), {}, change_of);
  const std::span<const RecordId> before(own.begin(), std::ranges::lower_bound(own, id));
  return before.last(std::min(before.size(), count));
}

uint32_t SeriesIndex::count_failures(std::span<const RecordId> records) const {
  if (records.empty()) return 0;
  return failures_so_far_[records.back()] - failures_so_far_[records.front()] +
         (history_.record(records.front()).outcome != outcome::pass);
}

std::span<const RecordId> SeriesIndex::decided_before(RecordId id, size_t count) const {
  const std::span<const RecordId> records = decided_[history_.links(id).series];
  const size_t end = decided_so_far_[id];
  return records.first(end).last(std::min(end, count));
}

bool SeriesIndex::timed_out(RecordId id) const {
  const Parameters& p = parameters_;
  const Record& record = history_.record(id);
  const double duration = duration_of(record);

  if (record.outcome != outcome::cancelled || duration < p["time_out.round"_p] ||
      duration >= p["structure.queue_limit"_p] ||
      std::fmod(duration, p["time_out.round"_p]) > p["time_out.stops_within"_p])
    return false;
  // A job that never got a runner has waited, and not run.
  const auto last = decided_before(id, 1);
  if (last.empty() || (history_.record(last.front()).runner && !record.runner)) return false;
  const double usual = usual_duration(id);
  return usual > 0 && duration > p["ending.late_above"_p] * usual;
}

double SeriesIndex::usual_duration(RecordId id) const {
  const Parameters& p = parameters_;
  std::vector<double> durations;
  for (const RecordId other : std::views::reverse(decided_before(id, p.count("limits.runs_back"_p)))) {
    const Record& earlier = history_.record(other);
    if (earlier.outcome == outcome::pass && earlier.job && duration_of(earlier) > 0)
      durations.push_back(duration_of(earlier));
    if (durations.size() == p.count("ending.usual_of_passes"_p)) break;
  }
  return durations.size() < p.count("ending.least_passes"_p) ? 0 : stats::median(std::move(durations));
}

}  // namespace flakecast::verdict::index
