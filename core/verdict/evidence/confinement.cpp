#include "verdict/evidence/confinement.hpp"

#include "verdict/evidence/clues.hpp"
#include "verdict/evidence/revision_results.hpp"

namespace flakecast::verdict::evidence {
namespace {

bool is_on_own_change(const Context& context, RecordId id) {
  return context.history().revision_of(id).change == context.revision().change;
}

/// True if the test first ran on the red's change, in a job that had long listed the tests that pass.
bool is_added_by_change(const Context& context, const Failure& failure) {
  const History& history = context.history();
  const RecordId first = std::min(context.red.record, context.seen.failures.history_of(failure).results->since);
  if (!is_on_own_change(context, first)) return false;
  const size_t enough = context.parameters.count("confined.earlier_listings"_p);
  const auto earlier = context.seen.series.decided_before(first, 2 * enough);
  return std::ranges::count_if(earlier, [&](RecordId id) {
           return history.record(id).outcome == outcome::pass && history.record(id).roster &&
                  !is_on_own_change(context, id);
         }) >= static_cast<ptrdiff_t>(enough);
}

/// True if the job passed on another change between its first and its last failure on this one.
bool others_passed_meanwhile(const Context& context, RecordId first, RecordId last) {
  const auto runs = context.seen.series.decided(context.links().series);
  return std::any_of(std::ranges::upper_bound(runs, first), std::ranges::lower_bound(runs, std::max(first + 1, last)),
                     [&](RecordId id) {
                       return context.history().record(id).outcome == outcome::pass && !is_on_own_change(context, id);
                     });
}

uint32_t count_own_passes(const Context& context, const Failure& failure) {
  const RevisionReader reader(context, failure);
  const auto commits = context.seen.revisions.of_change(context.revision().change);
  const size_t own = std::ranges::lower_bound(commits, context.links().revision) - commits.begin();
  const size_t each_side = context.parameters.count("limits.own_commits_each_side"_p);
  uint32_t passes = 0;
  for (size_t at = own - std::min(own, each_side); at < std::min(commits.size(), own + each_side + 1); ++at) {
    // A commit on which it only passed may be from before the fault, or after its fix.
    if (const RevisionResults results = reader.read_here(commits[at]); results.failed_here || at == own)
      passes += results.passed_here;
  }
  return passes;
}

}  // namespace

std::optional<inference::Confinement> observe_confinement(const Context& context, const Failure& failure) {
  const bool is_test = failure.test != kNone;
  if (context.revision().place != place::change) return std::nullopt;
  const bool lost_its_runner = !is_test && clue_factor(context, cause::infra) > 1;
  inference::Confinement seen{.is_new = is_test && is_added_by_change(context, failure)};
  RecordId first = context.red.record;
  RecordId last = first;
  const auto occurrences = context.occurrences(failure, context.parameters.count("limits.failures_each_side"_p));
  const uint32_t change = context.revision().change;
  const double least = context.parameters["confined.least_failures"_p];
  if (!seen.is_new && std::ranges::count(occurrences, change, &Occurrence::change) < least) return std::nullopt;
  for (const Occurrence& other : occurrences) {
    if (index::site_of(context.history(), other.record, failure.test) != context.site_of(failure)) continue;
    if (other.change != change) {
      seen.failed_elsewhere +=
          !other.failure || !is_test ? 1 : 1 - inference::code_weight(context.beliefs.of(*other.failure).weights);
    } else if (other.failure && other.signature == failure.signature) {
      ++seen.failed;
      first = std::min(first, other.record);
      last = std::max(last, other.record);
    }
  }
  if (!seen.is_new && seen.failed < least) return std::nullopt;
  seen.passed = count_own_passes(context, failure);
  if (!seen.is_new &&
      (lost_its_runner ? seen.passed > 0 || !others_passed_meanwhile(context, first, last) : seen.passed == 0))
    return std::nullopt;

  const index::Site* site = context.seen.failures.history_of(failure).find_site(context.site_of(failure));
  const double runs = site ? std::ranges::lower_bound(site->runs, context.horizon.end) - site->runs.begin() : 0;
  seen.passed_elsewhere = std::clamp(runs - seen.failed - seen.passed - seen.failed_elsewhere, 0.0,
                                     context.parameters["limits.runs_back"_p]);
  // A job's name stands for many causes, so only one that never fails elsewhere shows a rate of the change's own.
  const bool is_sound =
      seen.failed_elsewhere == 0 && seen.passed_elsewhere >= context.parameters["confined.sound_job_runs"_p];
  return is_test || lost_its_runner || is_sound ? std::optional(seen) : std::nullopt;
}

}  // namespace flakecast::verdict::evidence
