#include "verdict/decision/decision.hpp"

#include <flakecast/stats.hpp>

#include "verdict/evidence/clues.hpp"

namespace flakecast::verdict::decision {
namespace {

using evidence::Context;
using index::Failure;
using namespace parameters::literals;

double probability_of(const Context& context, Cause cause, const Weights& weights) {
  const bool can_inherit = inference::can_inherit(context.revision().place);
  if (cause == cause::broken) return can_inherit ? weights.change : inference::code_weight(weights);
  if (cause == cause::inherited) return can_inherit ? weights.trunk : 0;
  return cause == cause::flaky ? weights.chance : cause == cause::infra ? inference::machine_weight(weights) : 0;
}

/// True if something besides the priors speaks for the cause.
bool has_evidence(const Context& context, const Failure& failure, Cause cause) {
  const parameters::Parameters& p = context.parameters;
  const evidence::FailureBelief& belief = context.beliefs.of(failure);
  const evidence::Counts& counts = belief.counts;
  if (belief.overridden) return belief.overridden->cause == cause;
  if (clue_factor(context, cause, failure.test) >= p["decision.clue_suffices_from"_p]) return true;
  if (cause == cause::flaky) {
    return counts.retries_passed > 0 || counts.flakes_of_others > 0 ||
           (!counts.new_message &&
            (counts.on_and_off || (counts.has_flaked && counts.runs >= p["decision.least_runs.flaky"_p])));
  }
  if (cause == cause::inherited) return counts.others_failed + counts.other_jobs_failed > 0 || counts.base_failed;
  if (cause == cause::infra) {
    return context.red.no_runner || counts.retries_passed > 0 || counts.runs >= p["decision.least_runs.infra"_p] ||
           belief.weights.pool + belief.weights.runner > belief.weights.blip;
  }
  const uint32_t other_failures = counts.retries_failed + counts.platforms_failed + counts.other_jobs_failed +
                                  counts.own_commits_failed + counts.others_failed;
  return counts.runs >= p["decision.least_runs.broken"_p] || other_failures > 0 || counts.confined;
}

/// The stories keep their shares within the own fault, and within the rest.
Weights scaled_to(Weights weights, Place place, double p_own_fault) {
  const bool can_inherit = inference::can_inherit(place);
  const double own = inference::own_weight(weights, place);
  const double rest = weights.chance + inference::machine_weight(weights) + (can_inherit ? weights.trunk : 0);
  const auto scale_own = [&](float weight) { return own > 0 ? p_own_fault * (weight / own) : 0; };
  const auto scale_rest = [&](float weight) { return rest > 0 ? (1 - p_own_fault) * (weight / rest) : 0; };
  weights.change = scale_own(weights.change);
  weights.trunk = can_inherit ? scale_rest(weights.trunk) : scale_own(weights.trunk);
  for (float* weight : {&weights.chance, &weights.blip, &weights.runner, &weights.pool}) *weight = scale_rest(*weight);
  if (own <= 0) (place == place::trunk ? weights.trunk : weights.change) = p_own_fault;
  if (rest <= 0) weights.chance = 1 - p_own_fault;
  return weights;
}

/// A broken trunk fails a re-run too, so where the stories are not trusted the forecast bounds its weight.
Weights within_forecast(Weights weights, Place place, const learning::Estimate& estimate) {
  if (!inference::can_inherit(place) || estimate.p_retry_pass <= 0.5) return weights;
  const double most = (1 - weights.change) * (1 - estimate.p_retry_pass);
  const double excess = (1 - estimate.trust_in_stories) * std::max(0.0, weights.trunk - most);
  weights.trunk -= excess;
  weights.chance += excess;
  return weights;
}

Cause likeliest(const Context& context, const Weights& weights, const learning::Estimate& estimate) {
  const parameters::Parameters& p = context.parameters;
  const double trust = estimate.trust_in_stories;
  const double own = probability_of(context, cause::broken, weights);
  if (own >= std::lerp(p["decision.broken_from"_p], p["decision.by_stories_broken_from"_p], trust))
    return cause::broken;
  // Where own faults are rare, a low probability alone would excuse most of them.
  const double excused_below =
      std::min(p["decision.excused_below"_p], p["decision.excused_below_usual"_p] * estimate.usual_own_fault);
  if (own >= std::lerp(excused_below, p["decision.by_stories_broken_from"_p], trust)) return cause::unknown;
  return std::ranges::max({cause::inherited, cause::infra, cause::flaky}, {},
                          [&](Cause cause) { return probability_of(context, cause, weights); });
}

double confidence_in(const Context& context, Cause cause, const Weights& weights, uint32_t runs) {
  const parameters::Parameters& p = context.parameters;
  const double probability = probability_of(context, cause, weights);
  const bool certain = context.red.no_runner || has_certain_clue(context, cause);
  return std::min(probability,
                  p["decision.highest_confidence"_p] - (certain ? 0 : 1.0 / (runs + p["decision.prior_runs"_p])));
}

Decision undecided(const Context& context, const Weights& weights) {
  const float of_code_or_chance = std::max({weights.change, weights.trunk, weights.chance});
  const double likeliest = std::fmax(of_code_or_chance, inference::machine_weight(weights));
  return {cause::unknown, std::min(likeliest, context.parameters["decision.highest_unknown"_p]), weights};
}

}  // namespace

double forecast_within(const parameters::Parameters& p, Cause cause, double p_retry_pass) {
  if (cause == cause::broken || cause == cause::inherited)
    return std::min(p_retry_pass, p["decision.real_fault_passes_at_most"_p]);
  return cause == cause::flaky ? std::max(p_retry_pass, p["decision.flake_passes_at_least"_p]) : p_retry_pass;
}

const Failure& clearest_failure(const Context& context, Cause cause) {
  return *std::ranges::max_element(context.red.failures, {}, [&](const Failure& failure) {
    return probability_of(context, cause, context.beliefs.of(failure).weights);
  });
}

const model::Override* deciding_override(const Context& context) {
  const auto override_on = [&](const Failure& failure) { return context.beliefs.of(failure).overridden; };
  for (const Cause cause : {cause::broken, cause::inherited, cause::infra, cause::flaky}) {
    for (const Failure& failure : context.red.failures) {
      if (override_on(failure) && override_on(failure)->cause == cause) return override_on(failure);
    }
    if (!std::ranges::all_of(context.red.failures, override_on)) break;
  }
  return nullptr;
}

Decision decide_test(const Context& context, const learning::Estimate& estimate, const Failure& failure) {
  const evidence::FailureBelief& belief = context.beliefs.of(failure);
  if (context.belief().direct) return {cause::unknown, 0, belief.weights};
  if (belief.overridden) return {belief.overridden->cause, 1, belief.weights};
  // The fitted model moves each test as far as it moves the job.
  const Place place = context.revision().place;
  const auto by_stories = [&](const Weights& weights) {
    return inference::tempered_log_odds(context.parameters, inference::own_weight(weights, place));
  };
  const double shift = inference::bounded_logit(estimate.p_own_fault) - by_stories(context.belief().weights);
  const Weights weights = scaled_to(belief.weights, place, stats::sigmoid(by_stories(belief.weights) + shift));
  const Cause cause = likeliest(context, weights, estimate);
  if (cause == cause::unknown || !has_evidence(context, failure, cause)) return undecided(context, weights);
  return {cause, confidence_in(context, cause, weights, belief.counts.runs), weights};
}

Decision decide_job(const Context& context, const learning::Estimate& estimate) {
  const parameters::Parameters& p = context.parameters;
  const evidence::RedBelief& belief = context.belief();
  if (belief.direct) return {belief.direct->cause, belief.direct->confidence, belief.weights};
  if (const model::Override* given = deciding_override(context)) return {given->cause, 1, belief.weights};
  const Place place = context.revision().place;
  const Weights weights = within_forecast(scaled_to(belief.weights, place, estimate.p_own_fault), place, estimate);
  const Cause cause = likeliest(context, weights, estimate);
  if (cause == cause::unknown) return undecided(context, weights);

  const Failure& clearest = clearest_failure(context, cause);
  const auto is_supported = [&](const Failure& failure) { return has_evidence(context, failure, cause); };
  if (!(cause == cause::flaky ? std::ranges::all_of(context.red.failures, is_supported) : is_supported(clearest)))
    return undecided(context, weights);
  const double confidence = confidence_in(context, cause, weights, context.beliefs.of(clearest).counts.runs);
  const bool agrees = forecast_within(p, cause, estimate.p_retry_pass) == estimate.p_retry_pass;
  const bool stands = probability_of(context, cause, weights) >=
                      (cause == cause::broken ? p["decision.broken_from"_p] : p["decision.excuse_stands_from"_p]);
  return agrees || stands ? Decision{cause, confidence, weights} : undecided(context, weights);
}

}  // namespace flakecast::verdict::decision
