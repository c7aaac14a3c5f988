#include "verdict/decision/overrides.hpp"

#include <ranges>
#include <utility>

namespace flakecast::verdict::decision {
namespace {

using inference::code_weight;
using inference::machine_weight;

Weights weights_for(Cause cause, Place place, const Weights& weighed) {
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
Weights gravest_of(const index::Red& red, const evidence::Beliefs& beliefs) {
  Weights job{};
  float left = 1;
  for (float Weights::* story : {&Weights::change, &Weights::trunk, &Weights::pool, &Weights::runner, &Weights::blip}) {
    for (const index::Failure& failure : red.failures)
      job.*story = std::max(job.*story, std::min(left, beliefs.of(failure).weights.*story));
    left -= job.*story;
  }
  job.chance = left;
  return job;
}

}  // namespace

const model::Override* override_of(const index::Red& red, TestId test) {
  for (const model::Override& given : std::views::reverse(red.overrides)) {
    if (given.test == kNone || given.test == test) return &given;
  }
  return nullptr;
}

void override_weights(const index::Red& red, Place place, evidence::Beliefs& beliefs) {
  if (red.overrides.empty()) return;
  const std::span<evidence::FailureBelief> room = beliefs.room_for_marked(red);
  std::vector<std::pair<const index::Failure&, const model::Override*>> marked;
  for (size_t taken = 0; const index::Failure& failure : red.failures) {
    const model::Override* given = override_of(red, failure.test);
    if (given) marked.emplace_back(failure, given);
    // A test with a mark of its own shares no belief with others.
    if (given && given->test != kNone) beliefs.assign(failure, room[taken++] = beliefs.of(failure));
  }
  if (marked.empty()) return;
  evidence::RedBelief& job = beliefs.of(red);
  for (const auto& [failure, given] : marked) {
    evidence::FailureBelief& belief = beliefs.of(failure);
    if (!std::exchange(belief.overridden, given)) belief.weights = weights_for(given->cause, place, belief.weights);
    const Weights& weights = belief.weights;
    belief.p_other_cause = code_weight(weights) > 0 ? inference::kSmallest : 1;
    for (evidence::GroupBelief& group : job.groups) {
      if (group.signature == failure.signature)
        group.weights = {code_weight(weights), weights.chance, machine_weight(weights)};
    }
  }
  job.weights = gravest_of(red, beliefs);
  job.own_change = job.weights.change;
  job.own_trunk = job.weights.trunk;
  if (machine_weight(job.weights) == 0) job.machine_ratios.fill(1);
}

}  // namespace flakecast::verdict::decision
