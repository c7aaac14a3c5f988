#include "verdict/chance_story.hpp"

#include <algorithm>

#include "verdict/priors.hpp"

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

double flake_weight(const Inquiry& inquiry, const Subject::Failure& failure) {
  if (!failure.symptom) return failure.share;
  const History& history = inquiry.history();
  const Revision& revision = history.revision_of(failure.record);
  if (revision.change == inquiry.revision().change && failure.symptom->facts.retries_passed == 0) return 0;
  if (history.links(failure.record).sequence == inquiry.links().sequence) return 0;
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

}  // namespace

ChanceStory weigh_chance(const Inquiry& inquiry, const Symptom& symptom, double breadth, Facts& facts) {
  const Subject& subject = inquiry.casebook.subject(symptom);
  const auto failures = failures_around(inquiry, subject, kFailuresEachSide);
  const size_t before =
      std::ranges::lower_bound(failures, inquiry.red.record, {}, &Subject::Failure::record) - failures.begin();
  const RecordId first = before == kFailuresEachSide ? failures.front().record : 0;
  const RecordId end = failures.size() - before > kFailuresEachSide ? failures.back().record + 1 : inquiry.horizon.end;
  const auto [near_first, near_end] = records_near(inquiry);

  Tally all;
  Tally here;
  Tally lately;
  Tally trunk;
  for (const Subject::Home& home : subject.homes) {
    if (!inquiry.horizon.shows(home.since)) continue;
    const uint32_t runs = inquiry.casebook.count_decided(home.series, first, end);
    all.runs += runs;
    trunk.runs += inquiry.casebook.count_decided_on_trunk(home.series, first, end);
    here.runs += home.series == inquiry.links().series ? runs : 0;
    lately.runs += inquiry.casebook.count_decided(home.series, std::max(first, near_first), std::min(end, near_end));
  }
  Tally texts;  // flakes with this signature, among those that have one
  std::vector<uint32_t> signatures;
  const auto count = [&](const Subject::Failure& failure) {
    const double weight = failure.record < first ? 0 : flake_weight(inquiry, failure);
    all.flakes += weight;
    trunk.flakes += inquiry.history().revision_of(failure.record).place == place::trunk ? weight : 0;
    here.flakes += inquiry.history().links(failure.record).series == inquiry.links().series ? weight : 0;
    lately.flakes += failure.record >= near_first && failure.record < near_end ? weight : 0;
    texts.runs += failure.signature ? weight : 0;
    texts.flakes += failure.signature == symptom.signature ? weight : 0;
    if (weight > 0.5 && std::ranges::find(signatures, failure.signature) == signatures.end())
      signatures.push_back(failure.signature);
  };
  std::ranges::for_each(failures, count);
  for (const Subject::Former& former : subject.formers) {
    if (!inquiry.horizon.shows(former.since)) continue;
    for (const Subject::Failure& failure :
         failures_around(inquiry, inquiry.casebook.subject(former), kFailuresEachSide)) {
      if (inquiry.history().links(failure.record).series == former.series) count(failure);
    }
  }

  const prior::Rate start = symptom.test == kNone ? prior::kJobFlakes : prior::kSomeTestFlakes;
  const double unproven = start.after(0, all.runs) / breadth;
  // The prior for tests is about a whole job, and must not hold down the rate of a test that has shown its own.
  const double overall = all.flakes / (all.runs + prior::kJobFlakes.worth / 4);
  // On the trunk no author's mistake hides a flake, so the rate there is a floor.
  const double floor = std::max(0.0, trunk.flakes - 2) / (trunk.runs + prior::kJobFlakes.worth / 4);
  const double rate =
      std::min(0.9, unproven + std::max(overall, floor) * here.ratio_to(overall) * lately.ratio_to(overall));

  // The more ways it has flaked in, the less a new one surprises.
  const double novelty = 0.5 * std::max<size_t>(signatures.size(), 1);
  const double frequency = inquiry.experience.frequency(inquiry.red.record, symptom.signature);
  const double lift = inquiry.experience.lift(inquiry.red.record, symptom.signature)[kChance];
  const double fit = symptom.signature ? (texts.flakes / frequency + novelty * lift) / (texts.runs + novelty) : 1;

  facts.runs = all.runs;
  facts.flakes = all.flakes;
  facts.new_signature = symptom.signature && texts.runs >= 2 && texts.flakes < 0.3;
  return {rate, unproven, fit};
}

double chance_of_company(const Inquiry& inquiry, const Symptom& lead, const Symptom& other) {
  const History& history = inquiry.history();
  Tally together;
  for (const Subject::Failure& failure :
       failures_around(inquiry, inquiry.casebook.subject(lead), kFailuresEachSide / 4)) {
    const double weight = flake_weight(inquiry, failure);
    together.runs += weight;
    if (weight > 0.05 && !history.tries(history.record(failure.record), other.test).empty()) together.flakes += weight;
  }
  return together.flakes / (together.runs + 1);
}

}  // namespace flakecast
