#include "verdict/deliberation.hpp"

#include <cmath>
#include <flakecast/time.hpp>
#include <utility>

#include "verdict/overruling.hpp"
#include "verdict/weighing.hpp"

namespace flakecast {
namespace {

/// When a red is looked at again, to take in what the jobs after it did.
constexpr std::array<Time, 2> kSecondLooks{kHour, kDay};
constexpr int kMostRounds = 6;
/// The rounds end when fewer than this share of the reds still move.
constexpr double kUnsettledShare = 0.003;
/// A case that one story explains this well is weighed again only on direct news, and once with hindsight.
constexpr double kClearWeight = 0.995;
/// A new record bears on at most this many reds of its revision.
constexpr size_t kMostRelatives = 16;

bool is_clear(const Weights& w) { return std::max({w.change, w.trunk, w.chance, w.runner, w.pool}) > kClearWeight; }

double distance(const Weights& a, const Weights& b) {
  return std::abs(a.change - b.change) + std::abs(a.trunk - b.trunk) + std::abs(a.chance - b.chance) +
         std::abs(a.blip - b.blip) + std::abs(a.runner - b.runner) + std::abs(a.pool - b.pool);
}

}  // namespace

Deliberation::Deliberation(Casebook& casebook)
    : casebook_(casebook),
      history_(casebook.history()),
      structure_(casebook),
      experience_(history_),
      reds_of_revision_(history_.revisions().size()) {}

void Deliberation::settle(Case& red, Horizon horizon) const {
  structure_.settle(red, horizon);
  overrule_settlement(red);
}

double Deliberation::review(Case& red, Horizon horizon) {
  const Weights before = red.weights;
  experience_.forget(red);
  if (red.settlement) {
    red.weighed = false;
    red.weights = {};
    for (Symptom& symptom : red.symptoms) symptom.weights = {};
  } else {
    weigh(red, casebook_, experience_, horizon);
    overrule_weights(red, history_.revision_of(red.record).place);
  }
  experience_.learn(red);
  return distance(before, red.weights);
}

void Deliberation::note_news(RecordId id) {
  if (!is_decided(history_.record(id))) return;
  const std::vector<RecordId>& reds = reds_of_revision_[history_.links(id).revision];
  for (const RecordId red : std::span(reds).last(std::min(reds.size(), kMostRelatives))) {
    const bool same_tests = history_.record(red).roster && history_.record(red).roster == history_.record(id).roster;
    if (same_tests || history_.series_of(red).family == history_.series_of(id).family) stale_.insert(red);
  }
}

bool Deliberation::review_due(Horizon horizon) {
  for (; !appointments_.empty() && appointments_.top().time <= horizon.now; appointments_.pop()) {
    if (!is_clear(casebook_.case_of(appointments_.top().record)->weights)) stale_.insert(appointments_.top().record);
  }
  for (const RecordId id : stale_) review(casebook_.cases()[history_.links(id).verdict], horizon);
  return !std::exchange(stale_, {}).empty();
}

void Deliberation::replay(const std::function<void(RecordId, Horizon)>& arrived) {
  const Array<Record> records = history_.records();
  std::vector<Case*> reds;
  for (RecordId first = 0; first < records.size();) {
    Horizon horizon{first, time_of(records[first])};
    reds.clear();
    for (; horizon.end < records.size() && time_of(records[horizon.end]) == horizon.now; ++horizon.end) {
      experience_.count(horizon.end);
      note_news(horizon.end);
      if (is_red(records[horizon.end])) reds.push_back(&casebook_.cases()[history_.links(horizon.end).verdict]);
    }
    for (Case* red : reds) settle(*red, horizon);
    const bool any_red = !reds.empty();
    std::erase_if(reds, [](const Case* red) { return red->settlement.has_value(); });
    // The new reds are weighed, then those they bear on, then they themselves again.
    for (Case* red : reds) review(*red, horizon);
    const bool news = (any_red && review_due(horizon)) || reds.size() > 1;
    for (Case* red : reds) {
      if (news) review(*red, horizon);
      reds_of_revision_[history_.links(red->record).revision].push_back(red->record);
      for (const Time delay : kSecondLooks) appointments_.push({horizon.now + delay, red->record});
    }
    for (; first < horizon.end; ++first) arrived(first, horizon);
  }
}

Horizon Deliberation::reconsider() {
  const Array<Record> records = history_.records();
  const Horizon all{records.size(), records.empty() ? 0 : time_of(records.back())};
  std::vector<Case>& cases = casebook_.cases();
  for (Case& red : cases) settle(red, all);
  for (int round = 0; round < kMostRounds; ++round) {
    size_t moved = 0;
    // Every other round runs backwards, so that evidence travels both ways as fast.
    for (size_t k = 0; k < cases.size(); ++k) {
      Case& red = cases[round % 2 ? k : cases.size() - 1 - k];
      if (round == 0 || !is_clear(red.weights)) moved += review(red, all) > 0.2;
    }
    if (round > 0 && moved <= kUnsettledShare * cases.size()) break;
  }
  return all;
}

}  // namespace flakecast
