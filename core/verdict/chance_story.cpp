#include "verdict/chance_story.hpp"

#include <algorithm>
#include <tuple>

#include "verdict/priors.hpp"
#include "verdict/streaks.hpp"

namespace flakecast {
namespace {

constexpr size_t kFailuresEachSide = 48;

/// Some flakes, and the runs that they happened in.
struct Tally {
  double flakes = 0;
  double runs = 0;

  /// How many times the overall rate holds here, shrunk towards 1 by one flake's worth of doubt.
  double ratio_to(double rate) const { return (flakes + 1) / (runs * rate + 1); }
};

uint32_t count_between(std::span<const RecordId> records, RecordId first, RecordId end) {
  return std::ranges::lower_bound(records, end) - std::ranges::lower_bound(records, std::min(first, end));
}

double flake_weight(const Inquiry& inquiry, const Subject::Failure& failure) {
  if (!failure.symptom) return failure.share;
  if (failure.symptom->weights.chance < 1e-3) return 0;
  if (failure.symptom->ruling) return failure.record != inquiry.red.record;
  const History& history = inquiry.history();
  const Revision& revision = history.revision_of(failure.record);
  if (revision.change == inquiry.revision().change && failure.symptom->facts.retries_passed == 0) return 0;
  if (history.links(failure.record).sequence == inquiry.links().sequence &&
      history.links(failure.record).run == inquiry.links().run)
    return 0;
  // A lone failure on a change is as likely its author's. Counted in full, such failures would vouch for each other.
  const Facts& facts = failure.symptom->facts;
  const bool borne_out = facts.retries_passed || facts.platforms_passed || revision.place != place::change;
  return failure.symptom->weights.chance * (borne_out ? 1 : 0.3);
}

/// The records that finished within the span of a flake rate from this red.
std::pair<RecordId, RecordId> records_near(const Inquiry& inquiry) {
  const Array<Record> records = inquiry.history().records().slice({0, inquiry.horizon.end});
  const Time time = time_of(inquiry.record());
  return {std::ranges::lower_bound(records, time - prior::kFlakeRateSpan, {}, time_of) - records.begin(),
          std::ranges::upper_bound(records, time + prior::kFlakeRateSpan, {}, time_of) - records.begin()};
}

/// A subject's flakes and runs around the red, in the ways that its rate is taken.
class FlakeCounts {
 public:
  FlakeCounts(const Inquiry& inquiry, const Symptom& symptom) : inquiry_(inquiry), signature_(symptom.signature) {
    const Subject& subject = inquiry.casebook.subject(symptom);
    const auto failures = failures_around(inquiry, subject, kFailuresEachSide);
    const size_t before =
        std::ranges::lower_bound(failures, inquiry.red.record, {}, &Subject::Failure::record) - failures.begin();
    first_ = before == kFailuresEachSide ? failures.front().record : 0;
    end_ = failures.size() - before > kFailuresEachSide ? failures.back().record + 1 : inquiry.horizon.end;
    std::tie(near_first_, near_end_) = records_near(inquiry);
    streaks = find_streaks(inquiry, symptom.test, failures);

    for (const Subject::Home& home : subject.homes) {
      if (inquiry.horizon.shows(home.since)) count_runs(home.series);
    }
    for (const Subject::Failure& failure : failures) count_flake(failure);
    for (const Subject::Former& former : subject.formers) {
      if (!inquiry.horizon.shows(former.since)) continue;
      for (const Subject::Failure& failure :
           failures_around(inquiry, inquiry.casebook.subject(former), kFailuresEachSide)) {
        if (inquiry.history().links(failure.record).series == former.series) count_flake(failure);
      }
    }
  }

  Tally all, here, lately, trunk;
  Tally texts;                       ///< its flakes with the red's signature, among those that have one
  std::vector<uint32_t> signatures;  ///< that it has flaked with
  Streaks streaks;

 private:
  void count_runs(uint32_t series) {
    const std::span<const RecordId> decided = inquiry_.casebook.decided(series);
    const uint32_t runs = count_between(decided, first_, end_);
    all.runs += runs;
    if (series == inquiry_.links().series) here.runs += runs;
    lately.runs += count_between(decided, std::max(first_, near_first_), std::min(end_, near_end_));
    trunk.runs += count_between(inquiry_.casebook.decided_on_trunk(series), first_, end_);
  }

  void count_flake(const Subject::Failure& failure) {
    const double weight = failure.record < first_ ? 0 : flake_weight(inquiry_, failure);
    if (weight == 0) return;
    const Links& links = inquiry_.history().links(failure.record);
    // The failures of one unbroken streak must not vouch for each other.
    const bool unproven = failure.symptom && !failure.symptom->facts.retries_passed && !failure.symptom->ruling;
    if (unproven && streaks.holds(links.revision)) return;
    all.flakes += weight;
    if (links.series == inquiry_.links().series) here.flakes += weight;
    if (failure.record >= near_first_ && failure.record < near_end_) lately.flakes += weight;
    if (inquiry_.history().revision_of(failure.record).place == place::trunk) trunk.flakes += weight;
    if (failure.signature) texts.runs += weight;
    if (failure.signature == signature_) texts.flakes += weight;
    if (weight > 0.5 && std::ranges::find(signatures, failure.signature) == signatures.end())
      signatures.push_back(failure.signature);
  }

  const Inquiry& inquiry_;
  uint32_t signature_;
  RecordId first_ = 0, end_ = 0, near_first_ = 0, near_end_ = 0;
};

}  // namespace

ChanceStory weigh_chance(const Inquiry& inquiry, const Symptom& symptom, double breadth, Facts& facts) {
  const FlakeCounts counts(inquiry, symptom);
  const prior::Rate start = symptom.test == kNone ? prior::kJobFlakes : prior::kSomeTestFlakes;
  const double unproven = start.after(0, counts.all.runs) / breadth;
  // The prior for tests is about a whole job, and must not hold down the rate of a test that has shown its own.
  constexpr double kDoubt = 10;
  const double overall = counts.all.flakes / (counts.all.runs + kDoubt);
  // On the trunk no author's mistake hides a flake, so the rate there is a floor.
  const double floor = std::max(0.0, counts.trunk.flakes - 2) / (counts.trunk.runs + kDoubt);
  const double learnt =
      unproven + std::max(overall, floor) * counts.here.ratio_to(overall) * counts.lately.ratio_to(overall);
  const double flipping = counts.streaks.on_and_off ? counts.streaks.failures / (counts.streaks.runs + 1) : 0;

  // The more ways it has flaked in, the less a new one surprises.
  const double ways = std::max<size_t>(counts.signatures.size(), 1);
  const double frequency = inquiry.experience.frequency(inquiry.red.record, symptom.signature);
  const double lift = inquiry.experience.lift(inquiry.red.record, symptom.signature)[kChance];
  const double fit =
      symptom.signature ? (counts.texts.flakes / frequency + lift * ways / 2) / (counts.texts.runs + ways / 2) : 1;

  facts.runs = flipping > learnt ? counts.streaks.runs : counts.all.runs;
  facts.flakes = flipping > learnt ? counts.streaks.failures : counts.all.flakes;
  facts.on_and_off = counts.streaks.on_and_off;
  facts.flaked_so = counts.texts.flakes >= 0.3;
  facts.new_signature = symptom.signature && counts.texts.runs >= 2.5 * ways && !facts.flaked_so;
  return {std::min(0.9, std::max(learnt, flipping)), unproven, fit};
}

double chance_of_company(const Inquiry& inquiry, const Symptom& lead, const Symptom& other) {
  const History& history = inquiry.history();
  Tally together;
  for (const Subject::Failure& failure :
       failures_around(inquiry, inquiry.casebook.subject(lead), kFailuresEachSide / 4)) {
    const bool on_trunk = failure.symptom && failure.record != inquiry.red.record &&
                          history.revision_of(failure.record).place == place::trunk;
    const double weight = flake_weight(inquiry, failure) + (on_trunk ? failure.symptom->weights.trunk : 0);
    together.runs += weight;
    if (weight > 0.05 && !history.tries(history.record(failure.record), other.test).empty()) together.flakes += weight;
  }
  return together.flakes / (together.runs + 1);
}

}  // namespace flakecast
