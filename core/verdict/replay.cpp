#include "verdict/replay.hpp"

#include "verdict/decision/direct_verdicts.hpp"
#include "verdict/hindsight.hpp"
#include "verdict/weighing.hpp"

namespace flakecast::verdict {

using index::Red;
using namespace parameters::literals;

Replay::Replay(const index::Observations& seen, const parameters::Parameters& parameters)
    : parameters_(parameters),
      seen_(seen),
      history_(seen.history),
      beliefs_(seen.reds, parameters),
      rates_(history_, parameters),
      weighed_of_revision_(history_.revisions().size()) {}

void Replay::find_direct_verdict(const Red& red) {
  beliefs_.of(red).direct = decision::direct_verdict(context_of(red));
}

void Replay::update(const Red& red) { weigh(context_of(red), beliefs_, rates_); }

void Replay::mark_related_reds(RecordId id) {
  if (!is_decided(history_.record(id))) return;
  const std::span<const RecordId> reds = weighed_of_revision_[history_.links(id).revision];
  for (const RecordId red : reds.last(std::min(reds.size(), parameters_.count("limits.related_reds"_p)))) {
    const bool same_tests = history_.record(red).roster && history_.record(red).roster == history_.record(id).roster;
    const bool same_job = history_.record(red).roster ? history_.job_of(red).family == history_.job_of(id).family
                                                      : history_.series_of(red).family == history_.series_of(id).family;
    if (same_tests || same_job) due_.push_back(red);
  }
}

bool Replay::update_due_reds() {
  for (; !reminders_.empty() && reminders_.top().first <= horizon_.now; reminders_.pop()) {
    const RecordId id = reminders_.top().second;
    if (!is_clear(beliefs_.of(*seen_.reds.find(id)), parameters_)) due_.push_back(id);
  }
  if (due_.empty()) return false;
  std::ranges::sort(due_);
  due_.erase(std::ranges::unique(due_).begin(), due_.end());
  for (const RecordId id : due_) update(*seen_.reds.find(id));
  due_.clear();
  return true;
}

/// The new reds are weighed, then those that they bear on, then they themselves again.
void Replay::weigh_new_reds(std::vector<const Red*>& reds) {
  for (const Red* red : reds) find_direct_verdict(*red);
  std::erase_if(reds, [&](const Red* red) { return beliefs_.of(*red).direct.has_value(); });
  for (const Red* red : reds) update(*red);
  const bool neighbours_moved = update_due_reds() || reds.size() > 1;
  for (const Red* red : reds) {
    if (neighbours_moved) update(*red);
    weighed_of_revision_[history_.links(red->record).revision].push_back(red->record);
    for (const double delay : parameters_.list("replay.weigh_again_after"_p))
      reminders_.emplace(horizon_.now + static_cast<Time>(delay), red->record);
  }
}

RecordId Replay::end_in_whole() const {
  const Array<Record> all = seen_.repository.whole().records();
  const auto last = all.begin() + seen_.repository.id_in_whole(horizon_.end - 1);
  // They end before the repository's next record.
  const bool is_last = horizon_.end == history_.records().size();
  const auto next = is_last ? all.end() : all.begin() + seen_.repository.id_in_whole(horizon_.end);
  return std::ranges::upper_bound(last + 1, next, horizon_.now, {}, time_of) - all.begin();
}

void Replay::run(const std::function<void(RecordId)>& arrived) {
  const Array<Record> records = history_.records();
  std::vector<const Red*> reds;
  for (RecordId first = 0; first < records.size();) {
    horizon_ = {first, time_of(records[first])};
    reds.clear();
    for (; horizon_.end < records.size() && time_of(records[horizon_.end]) == horizon_.now; ++horizon_.end) {
      rates_.count(horizon_.end);
      mark_related_reds(horizon_.end);
      if (const Red* red = seen_.reds.find(horizon_.end)) reds.push_back(red);
    }
    if (!reds.empty()) {
      horizon_.end_in_whole = end_in_whole();
      weigh_new_reds(reds);
    }
    for (; first < horizon_.end; ++first) {
      const Red* red = seen_.reds.find(first);
      forecast_.note(history_, first, red ? &beliefs_.of(*red) : nullptr);
      if (red) beliefs_.of(*red).p_retry_pass = forecast_.of(context_of(*red));
      arrived(first);
    }
  }
}

void Replay::reweigh_with_hindsight() {
  horizon_ = whole_horizon(history_);
  const std::vector<Red>& reds = seen_.reds.all();
  for (const Red& red : reds) find_direct_verdict(red);
  weigh_until_settled(seen_, parameters_, beliefs_, rates_);
  for (const Red& red : reds) beliefs_.of(red).p_retry_pass = forecast_.of(context_of(red));
}

}  // namespace flakecast::verdict
