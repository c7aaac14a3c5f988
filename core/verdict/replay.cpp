#include "verdict/replay.hpp"

#include <utility>

#include "verdict/decision/direct_verdicts.hpp"
#include "verdict/decision/overrides.hpp"
#include "verdict/weighing.hpp"

namespace flakecast::verdict {
namespace {

using index::Red;
using namespace parameters::literals;

double distance(const Weights& a, const Weights& b) {
  return std::abs(a.change - b.change) + std::abs(a.trunk - b.trunk) + std::abs(a.chance - b.chance) +
         std::abs(a.blip - b.blip) + std::abs(a.runner - b.runner) + std::abs(a.pool - b.pool);
}

}  // namespace

Replay::Replay(const index::Observations& seen, const parameters::Parameters& parameters)
    : parameters_(parameters),
      seen_(seen),
      history_(seen.history),
      beliefs_(seen.reds),
      rates_(history_, parameters),
      weighed_of_revision_(history_.revisions().size()) {}

void Replay::find_direct_verdict(const Red& red) {
  beliefs_.of(red).direct = decision::direct_verdict(context_of(red));
}

double Replay::update(const Red& red) {
  evidence::RedBelief& belief = beliefs_.of(red);
  const Weights before = belief.weights;
  rates_.remove(red, belief);
  if (belief.direct) {
    belief.weighed = false;
    belief.weights = {};
    for (const index::Failure& failure : red.failures) beliefs_.of(failure).weights = {};
  } else {
    weigh(context_of(red), beliefs_);
    decision::override_weights(red, history_.revision_of(red.record).place, beliefs_);
  }
  rates_.add(red, belief);
  return distance(before, belief.weights);
}

bool Replay::is_clear(const Red& red) const {
  const Weights& w = beliefs_.of(red).weights;
  return std::max({w.change, w.trunk, w.chance, w.runner, w.pool}) > parameters_["replay.clear_above"_p];
}

void Replay::mark_related_reds(RecordId id) {
  if (!is_decided(history_.record(id))) return;
  const std::span<const RecordId> reds = weighed_of_revision_[history_.links(id).revision];
  for (const RecordId red : reds.last(std::min(reds.size(), parameters_.count("limits.related_reds"_p)))) {
    const bool same_tests = history_.record(red).roster && history_.record(red).roster == history_.record(id).roster;
    const bool same_job = history_.record(red).roster ? history_.job_of(red).family == history_.job_of(id).family
                                                      : history_.series_of(red).family == history_.series_of(id).family;
    if (same_tests || same_job) due_.insert(red);
  }
}

bool Replay::update_due_reds() {
  for (; !reminders_.empty() && reminders_.top().first <= horizon_.now; reminders_.pop()) {
    const RecordId id = reminders_.top().second;
    if (!is_clear(*seen_.reds.find(id))) due_.insert(id);
  }
  for (const RecordId id : due_) update(*seen_.reds.find(id));
  return !std::exchange(due_, {}).empty();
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
  const RecordId last = seen_.repository.id_in_whole(horizon_.end - 1);
  size_t reach = 1;  // that moment's records are mostly few
  while (last + reach < all.size() && time_of(all[last + reach]) == horizon_.now) reach *= 2;
  const auto end = all.begin() + std::min<size_t>(all.size(), last + reach);
  return std::ranges::upper_bound(all.begin() + last + reach / 2, end, horizon_.now, {}, time_of) - all.begin();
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
  horizon_ = {history_.records().size(), std::numeric_limits<Time>::max(), kNone};
  const std::vector<Red>& reds = seen_.reds.all();
  for (const Red& red : reds) find_direct_verdict(red);
  for (size_t round = 0; round < parameters_.count("replay.most_rounds"_p); ++round) {
    size_t moved = 0;
    // Every other round runs backwards, so that evidence travels both ways as fast.
    for (size_t k = 0; k < reds.size(); ++k) {
      const Red& red = reds[round % 2 ? k : reds.size() - 1 - k];
      if (round == 0 || !is_clear(red)) moved += update(red) > parameters_["replay.moved_above"_p];
    }
    if (round > 0 && moved <= parameters_["replay.unsettled_share"_p] * reds.size()) break;
  }
  for (const Red& red : reds) beliefs_.of(red).p_retry_pass = forecast_.of(context_of(red));
}

}  // namespace flakecast::verdict
