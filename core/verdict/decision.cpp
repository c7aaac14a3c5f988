#include "verdict/decision.hpp"

#include <algorithm>
#include <flakecast/stats.hpp>

namespace flakecast {
namespace {

/// Excusing a real failure is the worse mistake, so `broken` needs less than an even chance.
constexpr double kBrokenFrom = 0.4;
/// With fewer runs than this, only direct evidence counts.
constexpr uint32_t kLeastHistory = 5;
/// The stories treat their evidence as independent, which it is not quite, so their log odds are scaled down.
constexpr double kTempering = 0.85;

double probability_of(Cause cause, const Weights& weights, Place place) {
  const bool can_inherit = place == place::change || place == place::queue;
  if (cause == cause::broken) return can_inherit ? weights.change : code_weight(weights);
  if (cause == cause::inherited) return can_inherit ? weights.trunk : 0;
  return cause == cause::flaky ? weights.chance : cause == cause::infra ? machine_weight(weights) : 0;
}

/// True if something besides the priors speaks for the cause.
bool has_evidence(const Case& red, const Symptom& symptom, Cause cause) {
  const Facts& facts = symptom.facts;
  if (symptom.ruling) return symptom.ruling->cause == cause;
  if (clue_factor(red, cause, symptom.test) >= 10) return true;
  if (cause == cause::flaky && facts.new_signature) return facts.retries_passed > 0;
  if (cause == cause::flaky)
    return facts.retries_passed > 0 || facts.on_and_off || (facts.flakes >= 0.5 && facts.runs >= 2 * kLeastHistory);
  if (cause == cause::inherited) return facts.others_failed + facts.other_jobs_failed > 0;
  if (cause == cause::infra) {
    return red.no_runner || facts.retries_passed > 0 || facts.runs >= 4 * kLeastHistory ||
           symptom.weights.pool + symptom.weights.runner > symptom.weights.blip;
  }
  return facts.runs >= kLeastHistory || facts.retries_failed + facts.platforms_failed + facts.other_jobs_failed +
                                                facts.own_commits_failed + facts.others_failed >
                                            0;
}

Decision tempered(Cause cause, double probability, uint32_t runs, bool certain) {
  const double confidence = stats::sigmoid(kTempering * stats::logit(std::clamp(probability, 1e-6, 1 - 1e-6)));
  const double ceiling = certain ? 0.995 : 0.995 - 1.0 / (runs + 3);
  return {cause, std::min(confidence, ceiling)};
}

Cause likeliest(const Weights& weights, Place place) {
  if (probability_of(cause::broken, weights, place) >= kBrokenFrom) return cause::broken;
  return std::ranges::max({cause::broken, cause::inherited, cause::infra, cause::flaky}, {},
                          [&](Cause cause) { return probability_of(cause, weights, place); });
}

/// `supported` says whether there is evidence for a cause.
template <class Supported>
Decision decide(const Case& red, const Weights& weights, Place place, uint32_t runs, Supported supported) {
  Cause cause = likeliest(weights, place);
  if (!supported(cause) && probability_of(cause::broken, weights, place) >= kBrokenFrom / 2) cause = cause::broken;
  const double probability = probability_of(cause, weights, place);
  if (!supported(cause)) return {cause::unknown, std::min(probability, 0.5)};
  return tempered(cause, probability, runs, red.no_runner || clue_factor(red, cause) >= kCertainWeight);
}

}  // namespace

const Symptom& telling_symptom(const Case& red, Cause cause, Place place) {
  return *std::ranges::max_element(red.symptoms, {},
                                   [&](const Symptom& s) { return probability_of(cause, s.weights, place); });
}

const Ruling* decisive_ruling(const Case& red) {
  for (const Cause cause : {cause::broken, cause::inherited, cause::infra, cause::flaky}) {
    for (const Symptom& symptom : red.symptoms) {
      if (symptom.ruling && symptom.ruling->cause == cause) return symptom.ruling;
    }
    if (!std::ranges::all_of(red.symptoms, &Symptom::ruling)) break;
  }
  return nullptr;
}

Decision decide_symptom(const Case& red, const Symptom& symptom, Place place) {
  if (red.settlement) return {cause::unknown, 0};
  if (symptom.ruling) return {symptom.ruling->cause, 1};
  return decide(red, symptom.weights, place, symptom.facts.runs,
                [&](Cause cause) { return has_evidence(red, symptom, cause); });
}

Decision decide_job(const Case& red, Place place) {
  if (red.settlement) return {red.settlement->cause, red.settlement->confidence};
  if (const Ruling* ruling = decisive_ruling(red)) return {ruling->cause, 1};
  const uint32_t runs = telling_symptom(red, likeliest(red.weights, place), place).facts.runs;
  return decide(red, red.weights, place, runs, [&](Cause cause) {
    if (cause != cause::flaky) return has_evidence(red, telling_symptom(red, cause, place), cause);
    return std::ranges::all_of(red.symptoms, [&](const Symptom& symptom) { return has_evidence(red, symptom, cause); });
  });
}

}  // namespace flakecast
