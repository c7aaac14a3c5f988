#include "verdict/evidence/flake_history.hpp"

#include "verdict/evidence/streaks.hpp"

namespace flakecast::verdict::evidence {
namespace {

uint32_t count_between(std::span<const RecordId> records, RecordId first, RecordId end) {
  return std::ranges::lower_bound(records, end) - std::ranges::lower_bound(records, std::min(first, end));
}

/// How much another failure counts as a flake, when it is evidence about this red.
double flake_weight(const Context& context, const Occurrence& occurrence) {
  if (!occurrence.failure) return occurrence.recovered() ? occurrence.share : 0;
  const FailureBelief& belief = context.beliefs.of(*occurrence.failure);
  if (belief.weights.chance < context.parameters["chance.negligible_weight"_p]) return 0;
  if (belief.overridden) return occurrence.record != context.red.record;

  if (occurrence.change == context.revision().change) {
    if (belief.counts.retries_passed == 0) return 0;
    // Nor does another attempt at this very job count.
    if (context.history().links(occurrence.record).run == context.links().run &&
        index::site_of(context.history(), occurrence.record, occurrence.failure->test) ==
            context.site_of(*occurrence.failure))
      return 0;
  }
  const bool confirmed = belief.counts.retries_passed || belief.counts.platforms_passed ||
                         context.history().revision_of(occurrence.record).place != place::change;
  return belief.weights.chance * (confirmed ? 1 : context.parameters["chance.unconfirmed_weight"_p]);
}

class FlakeCounter {
 public:
  FlakeCounter(const Context& context, const Failure& failure) : context_(context), failure_(failure) {
    const size_t each_side = context.parameters.count("limits.failures_each_side"_p);
    const index::FailureHistory& own = context.seen.failures.history_of_all_shards(failure);
    const auto occurrences = own.around(context.red.record, each_side, context.horizon);
    const size_t before =
        std::ranges::lower_bound(occurrences, context.red.record, {}, &Occurrence::record) - occurrences.begin();
    first_ = before == each_side ? occurrences.front().record : 0;
    end_ = occurrences.size() - before > each_side ? occurrences.back().record + 1 : context.horizon.end;
    find_recent_records();
    streaks_ = find_streaks(context, failure, context.occurrences(failure, each_side));

    count_runs(own.results->runs, own.results->runs_on_trunk);
    for (const index::Site* site : own.results->late_sites) {
      if (context.horizon.includes(site->since)) count_runs(site->runs, site->runs_on_trunk);
    }
    if (const index::Site* site = own.find_site(site_); site && context.horizon.includes(site->since))
      result.on_platform.runs = count_between(site->runs, first_, end_);
    for (const Occurrence& occurrence : occurrences) count_flake(occurrence);
    for (const index::FailureHistory::Former& former : own.formers) {
      if (!context.horizon.includes(former.since)) continue;
      for (const Occurrence& occurrence : former.history->around(context.red.record, each_side, context.horizon)) {
        if (context.history().links(occurrence.record).series == former.series) count_flake(occurrence);
      }
    }
    result.on_and_off = streaks_.on_and_off;
    result.outside_streak = streaks_.outside;
    result.distinct_messages = std::max<size_t>(signatures_.size(), 1);
  }

  inference::ChanceEvidence result;

 private:
  void find_recent_records() {
    recent_first_ = context_.red.lately_from;
    recent_end_ = std::min(context_.red.lately_until, context_.horizon.end);
  }

  void count_runs(std::span<const RecordId> runs, std::span<const RecordId> runs_on_trunk) {
    result.all.runs += count_between(runs, first_, end_);
    result.lately.runs += count_between(runs, std::max(first_, recent_first_), std::min(end_, recent_end_));
    result.on_trunk.runs += count_between(runs_on_trunk, first_, end_);
  }

  /// The failures of one unbroken streak are one event, so they are no evidence for each other.
  bool is_in_own_streak(const Occurrence& occurrence) const {
    if (!occurrence.failure || streaks_.is_empty()) return false;
    const FailureBelief& belief = context_.beliefs.of(*occurrence.failure);
    return !belief.counts.retries_passed && !belief.overridden &&
           streaks_.holds(context_.history().links(occurrence.record).revision);
  }

  void count_flake(const Occurrence& occurrence) {
    const double weight = occurrence.record < first_ ? 0 : flake_weight(context_, occurrence);
    if (weight == 0 || is_in_own_streak(occurrence)) return;
    const History& history = context_.history();
    result.all.flakes += weight;
    if (index::site_of(history, occurrence.record, failure_.test) == site_) result.on_platform.flakes += weight;
    if (occurrence.record >= recent_first_ && occurrence.record < recent_end_) result.lately.flakes += weight;
    if (history.revision_of(occurrence.record).place == place::trunk) result.on_trunk.flakes += weight;
    if (occurrence.signature) result.with_message.runs += weight;
    if (occurrence.signature == failure_.signature) result.with_message.flakes += weight;
    if (weight > context_.parameters["chance.counts_as_a_flake"_p] &&
        std::ranges::find(signatures_, occurrence.signature) == signatures_.end())
      signatures_.push_back(occurrence.signature);
  }

  const Context& context_;
  const Failure& failure_;
  uint32_t site_ = context_.site_of(failure_);
  RecordId first_ = 0, end_ = 0, recent_first_ = 0, recent_end_ = 0;
  Streaks streaks_;
  std::vector<uint32_t> signatures_;  ///< that it has flaked with
};

}  // namespace

inference::ChanceEvidence observe_flakes(const Context& context, const Failure& failure) {
  inference::ChanceEvidence flakes = FlakeCounter(context, failure).result;
  flakes.is_test = failure.test != kNone;
  flakes.tests_in_job = flakes.is_test ? context.tests_in_job() : 1;
  flakes.has_message = failure.signature != 0;
  flakes.message_frequency = context.rates.frequency(context.red.record, failure.signature);
  flakes.message_lift = context.rates.lift(context.red.record, failure.signature)[inference::kChance];
  return flakes;
}

void count_flakes(const Parameters& p, const inference::ChanceEvidence& flakes, const inference::ChanceStory& story,
                  Counts& counts) {
  counts.runs = story.basis.runs;
  counts.flakes = story.basis.flakes;
  counts.has_flaked = counts.flakes >= p["chance.counts_as_a_flake"_p];
  counts.on_and_off = flakes.on_and_off;
  counts.known_message = flakes.with_message.flakes >= p["chance.known_message_from"_p];
  counts.new_message = flakes.has_message && !counts.known_message &&
                       flakes.with_message.runs >= p["chance.flakes_for_each_message"_p] * flakes.distinct_messages;
}

double chance_of_failing_together(const Context& context, const Failure& lead, const Failure& other) {
  const History& history = context.history();
  const Parameters& p = context.parameters;
  inference::FlakeTally together;
  for (const Occurrence& occurrence : context.occurrences(lead, p.count("limits.joint_failures_each_side"_p))) {
    const bool on_trunk = occurrence.failure && occurrence.record != context.red.record &&
                          history.revision_of(occurrence.record).place == place::trunk;
    const double weight =
        flake_weight(context, occurrence) + (on_trunk ? context.beliefs.of(*occurrence.failure).weights.trunk : 0);
    together.runs += weight;
    if (weight > p["groups.joint_failure_from"_p] &&
        context.seen.failures.history_of(other).in_record(occurrence.record))
      together.flakes += weight;
  }
  return together.flakes / (together.runs + 1);
}

}  // namespace flakecast::verdict::evidence
