#include "verdict/overruling.hpp"

#include <algorithm>
#include <ranges>

namespace flakecast {
namespace {

const Ruling* ruling_on(const Case& red, TestId test) {
  for (const Ruling& ruling : std::views::reverse(red.rulings)) {
    if (ruling.test == kNone || ruling.test == test) return &ruling;
  }
  return nullptr;
}

Weights ruled_weights(Cause cause, Place place, const Weights& weighed) {
  Weights weights{};
  if (cause == cause::flaky) {
    weights.chance = 1;
  } else if (cause != cause::infra) {
    (cause == cause::inherited || place == place::trunk ? weights.trunk : weights.change) = 1;
  } else if (const double machine = machine_weight(weighed); machine > 0) {
    weights.runner = weighed.runner / machine;
    weights.pool = weighed.pool / machine;
    weights.blip = weighed.blip / machine;
  } else {
    weights.blip = 1;
  }
  return weights;
}

/// A job takes its gravest cause, so each story gets what the graver ones leave.
Weights gravest_of(const std::vector<Symptom>& symptoms) {
  Weights job{};
  float left = 1;
  for (float Weights::* story : {&Weights::change, &Weights::trunk, &Weights::pool, &Weights::runner, &Weights::blip}) {
    for (const Symptom& symptom : symptoms) job.*story = std::max(job.*story, std::min(left, symptom.weights.*story));
    left -= job.*story;
  }
  job.chance = left;
  return job;
}

}  // namespace

void overrule_settlement(Case& red) {
  const Ruling* ruling = ruling_on(red, kNone);
  if (!ruling || (ruling->spares_collateral && red.settlement && red.settlement->cause == cause::collateral)) return;
  red.settlement.reset();
  if (!is_cause_of_failure(ruling->cause)) red.settlement = {ruling->cause, 1, ruling->reason, true};
}

void overrule_weights(Case& red, Place place) {
  bool overruled = false;
  for (Symptom& symptom : red.symptoms) {
    symptom.ruling = ruling_on(red, symptom.test);
    if (!symptom.ruling) continue;
    overruled = true;
    const Weights& weights = symptom.weights = ruled_weights(symptom.ruling->cause, place, symptom.weights);
    symptom.alibi = code_weight(weights) > 0 ? 1e-12 : 1;
    for (Lesson& lesson : red.lessons) {
      if (lesson.signature == symptom.signature)
        lesson.weights = {code_weight(weights), weights.chance, machine_weight(weights)};
    }
  }
  if (!overruled) return;
  red.weights = gravest_of(red.symptoms);
  red.own_change = red.weights.change;
  red.own_trunk = red.weights.trunk;
  if (machine_weight(red.weights) == 0) red.strike.fill(1);
}

}  // namespace flakecast
