#include "verdict/chance_story.hpp"

#include <algorithm>
#include <utility>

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

uint32_t count_between(std::span<const RecordId> records, RecordId first, RecordId end) {
  return std::ranges::lower_bound(records, end) - std::ranges::lower_bound(records, std::min(first, end));
}

double flake_weight(const Inquiry& inquiry, const Subject::Failure& failure) {
  if (!failure.symptom) return failure.share;
  if (failure.symptom->weights.chance < 1e-3) return 0;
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

/// For a run in which the test, or the job itself, is not among the failures: whether it ran at all.
bool did_not_fail(const Inquiry& inquiry, RecordId id, TestId test) {
  const Record& record = inquiry.history().record(id);
  const Case* red = inquiry.casebook.case_of(id);
  if (red && red->lists_only_failures) return true;
  return test == kNone || !record.roster ? !red : inquiry.history().outcome_of(record, test) == outcome::pass;
}

/// The runs of the red's series on the trunk, just before and after it.
struct Neighbourhood {
  Tally tally;  ///< outside the red's own streak, with every failure as a flake
  size_t streaks = 0;
  /// The revisions of the unbroken streak of failures that the red is in.
  uint32_t streak_first = kNone;
  uint32_t streak_last = 0;
};

Neighbourhood look_around(const Inquiry& inquiry, TestId test, std::span<const Subject::Failure> failures) {
  constexpr size_t kRunsEachSide = 12;
  const Place where = inquiry.revision().place;
  if (failures.size() < 2 || where == place::change || where == place::queue) return {};
  const uint32_t series = inquiry.links().series;
  const auto runs =
      where == place::trunk ? inquiry.casebook.decided_on_trunk(series) : inquiry.casebook.decided(series);
  const size_t own = std::ranges::lower_bound(runs, inquiry.red.record) - runs.begin();
  const size_t end = std::min(runs.size(), own + kRunsEachSide + 1);
  Neighbourhood around;
  bool failing = false;
  bool starts_failing = false;
  size_t own_streak = 0;
  size_t length = 0;
  for (size_t at = own - std::min(own, kRunsEachSide); at < end && inquiry.horizon.shows(runs[at]); ++at) {
    const auto found = std::ranges::lower_bound(failures, runs[at], {}, &Subject::Failure::record);
    const bool failed = found != failures.end() && found->record == runs[at] && found->symptom;
    if (failed ? at != own && machine_weight(found->symptom->weights) > 0.5 : !did_not_fail(inquiry, runs[at], test))
      continue;
    const uint32_t revision = inquiry.history().links(runs[at]).revision;
    if (failed && !failing && at <= own) around.streak_first = revision;
    starts_failing |= failed && around.tally.runs == 0;
    around.streaks += failed && !failing;
    if (at == own) own_streak = around.streaks;
    if (failed && around.streaks == own_streak) around.streak_last = revision;
    const bool failing_before = std::exchange(failing, failed);
    if (failed && at <= own) length = failing_before ? length + 1 : 1;
    if (failed && at > own && around.streaks == own_streak) ++length;
    around.tally.flakes += failed;
    around.tally.runs += 1;
  }
  // A streak that fills its side of the window may go on for any length.
  if (length > kRunsEachSide / 2 && own_streak == 1 && starts_failing) around.streak_first = 0;
  if (length > kRunsEachSide / 2 && own_streak == around.streaks && failing) around.streak_last = kNone - 1;
  around.tally.flakes -= length;
  around.tally.runs -= length;
  return around;
}

/// What keeps failing and passing on the trunk is flaky, though each streak alone looks like a breakage and so would
/// never be learnt as a flake. Runs that name neither event nor commit may well be repeats on the same code.
bool is_on_and_off(const Neighbourhood& around, const Record& red) {
  const size_t least = red.commit || red.event ? 3 : 2;
  return around.streaks >= least;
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
    const uint32_t runs = count_between(inquiry.casebook.decided(home.series), first, end);
    all.runs += runs;
    trunk.runs += count_between(inquiry.casebook.decided_on_trunk(home.series), first, end);
    here.runs += home.series == inquiry.links().series ? runs : 0;
    lately.runs +=
        count_between(inquiry.casebook.decided(home.series), std::max(first, near_first), std::min(end, near_end));
  }
  const Neighbourhood around = look_around(inquiry, symptom.test, failures);
  Tally texts;  // flakes with this signature, among those that have one
  std::vector<uint32_t> signatures;
  const auto count = [&](const Subject::Failure& failure) {
    double weight = failure.record < first ? 0 : flake_weight(inquiry, failure);
    // The failures of one unbroken streak must not vouch for each other.
    const uint32_t revision = weight > 0 && failure.symptom ? inquiry.history().links(failure.record).revision : kNone;
    if (revision >= around.streak_first && revision <= around.streak_last && !failure.symptom->facts.retries_passed)
      weight = 0;
    if (weight == 0) return;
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
  double rate = std::min(0.9, unproven + std::max(overall, floor) * here.ratio_to(overall) * lately.ratio_to(overall));
  if (is_on_and_off(around, inquiry.record()) && around.tally.flakes > rate * (around.tally.runs + 1)) {
    rate = around.tally.flakes / (around.tally.runs + 1);
    all = around.tally;
  }
  facts.on_and_off = is_on_and_off(around, inquiry.record());

  // The more ways it has flaked in, the less a new one surprises.
  const double novelty = 0.5 * std::max<size_t>(signatures.size(), 1);
  const double frequency = inquiry.experience.frequency(inquiry.red.record, symptom.signature);
  const double lift = inquiry.experience.lift(inquiry.red.record, symptom.signature)[kChance];
  const double fit = symptom.signature ? (texts.flakes / frequency + novelty * lift) / (texts.runs + novelty) : 1;

  facts.runs = all.runs;
  facts.flakes = all.flakes;
  facts.new_signature =
      symptom.signature && texts.runs >= 2.5 * std::max<size_t>(signatures.size(), 1) && texts.flakes < 0.3;
  return {rate, unproven, fit};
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
