#include "verdict/evidence/red_outlines.hpp"

#include "verdict/evidence/clues.hpp"

namespace flakecast::verdict::evidence {
namespace {

bool record_points_to_machine(const Parameters& p, const Red& red) {
  return red.no_runner || red.alternates || clue_factor(p, red, cause::infra) > 1 ||
         (red.ending == index::kAtOnce && clue_factor(p, red, cause::broken) <= 1);
}

index::RedOutline appearance_of(const Red& red) {
  return {.is_weighed = true,
          .repeats_last_failure = red.repeats_last_failure,
          .ending = red.ending,
          .signature = red.signature,
          .step = red.step};
}

/// P(the job ends so | a machine failed it) / P(it fails, and ends so | none did), by the priors and the clues.
double machine_against_software(const index::SeriesIndex& series, const Red& red, const Parameters& p) {
  const double by_clue = red.no_runner ? p["machine.no_runner_factor"_p] : clue_factor(p, red, cause::infra);
  // A few failing tests say as much for the code as for the machine.
  if (red.ending == index::kInTests && red.failures.size() < p.count("groups.mass_failure_from"_p)) return by_clue;
  const auto runs = series.decided_before(red.record, p.count("features.latest_runs"_p));
  const double software = p.prior("features.job_fails"_p).after(series.count_failures(runs), runs.size()) *
                          p.at("ending.given_code"_p, red.ending) *
                          std::max(clue_factor(p, red, cause::broken), clue_factor(p, red, cause::flaky));
  return p.at("ending.given_machine"_p, red.ending) * by_clue / software;
}

}  // namespace

bool has_sign_of_machine(const Context& context) {
  const Counts& counts = context.beliefs.of(context.red.failures.front()).counts;
  return counts.retries_passed || counts.platforms_passed || record_points_to_machine(context.parameters, context.red);
}

index::RedOutline outline_by_beliefs(const Context& context, index::Scope scope) {
  const RedBelief& belief = context.belief();
  if (!belief.weighed) return {};
  index::RedOutline outline = appearance_of(context.red);
  outline.has_sign_of_machine = has_sign_of_machine(context);
  outline.ratio = belief.machine_ratios[scope];
  outline.machine_weight = inference::machine_weight(belief.weights);
  return outline;
}

index::RedOutline outline_by_record(const History& history, const index::SeriesIndex& series, const Red& red,
                                    const Parameters& p) {
  const bool was_only_stopped = history.record(red.record).outcome == outcome::cancelled && !red.no_runner &&
                                std::ranges::none_of(red.clues, is_cause_of_failure, &Clue::cause);
  if (was_only_stopped || deciding_clue(red)) return {};
  const double blip = p.prior("machine.blip"_p).value;
  index::RedOutline outline = appearance_of(red);
  outline.has_sign_of_machine = record_points_to_machine(p, red);
  outline.ratio = 1 / (1 / machine_against_software(series, red, p) + blip);
  outline.machine_weight = blip * outline.ratio;
  return outline;
}

}  // namespace flakecast::verdict::evidence
