#include "verdict/learning/learner.hpp"

#include "verdict/evidence/clues.hpp"
#include "verdict/evidence/kinds/kind.hpp"
#include "verdict/index/neighbours.hpp"

namespace flakecast::verdict::learning {
namespace {

using evidence::Context;
using parameters::Parameters;
using enum evidence::Question;
using namespace parameters::literals;

/// True if the cause rests on what the regression cannot learn of or overrule: a mark, a certain clue, a pass on the
/// same code, or a named machine that plainly fails its jobs.
bool is_proven(const Context& context) {
  const auto belief_of = [&](const index::Failure& failure) -> auto& { return context.beliefs.of(failure); };
  const auto& failures = context.red.failures;
  const Weights& weights = context.belief().weights;
  return context.red.no_runner || weights.runner + weights.pool >= context.parameters["trust.machine_proven_from"_p] ||
         std::ranges::any_of(std::array{cause::broken, cause::inherited, cause::flaky, cause::infra},
                             [&](Cause cause) { return has_certain_clue(context, cause); }) ||
         std::ranges::any_of(failures, [&](const auto& failure) { return belief_of(failure).overridden != nullptr; }) ||
         std::ranges::all_of(failures, [&](const auto& failure) {
           const evidence::Counts& counts = belief_of(failure).counts;
           return counts.retries_passed > 0 || counts.passed_afterwards || counts.confined;
         });
}

}  // namespace

Learner::Learner(const index::Observations& seen, ShippedModels shipped, const parameters::Parameters& parameters)
    : seen_(seen),
      parameters_(parameters),
      models_(std::move(shipped)),
      answers_(find_answers(seen, parameters)),
      examples_(seen.reds.all().size()),
      predictions_(seen.reds.all().size()) {}

std::array<double, evidence::kQuestions> Learner::by_stories(const Context& context) const {
  const evidence::RedBelief& belief = context.belief();
  return {inference::bounded_logit(belief.p_retry_pass),
          inference::tempered_log_odds(parameters_, inference::own_weight(belief.weights, context.revision().place))};
}

void Learner::observe(Context context) {
  const evidence::RedBelief& belief = context.belief();
  const index::Red& red = context.red;
  if (belief.direct && (belief.direct->cause != cause::collateral || context.record().outcome != outcome::fail)) return;
  Prediction& predicted = predictions_[red.number];
  predicted.keys = evidence::PastOutcomes::keys_of(seen_, red, context.horizon, parameters_);
  predicted.past_outcomes = past_.tallies(predicted.keys);
  context.past_outcomes = &predicted.past_outcomes;

  const auto code_weight = [&](const index::Failure& failure) {
    return inference::code_weight(context.beliefs.of(failure).weights);
  };
  Example& example = examples_[red.number];
  example.group = belief.direct ? kSummaryJobs : red.ending == index::kInTests ? kTests : kJobs;
  example.features = kinds::observe(context, *std::ranges::max_element(red.failures, {}, code_weight), false).features;
  example.worth = 1 / std::sqrt(1 + index::siblings_of(seen_, red.record, context.horizon).failed.size());

  predicted.model = &models_[example.group];
  predicted.by_stories = by_stories(context);
  predicted.code_weight = inference::code_weight(belief.weights);
  for (const evidence::Question question : {kRetryPasses, kOwnFault})
    predicted.by_regression[question] = predicted.model->log_odds(question, example.features);

  predicted.by_kind = predicted.model->by_kind(kOwnFault, example.features);
}

void Learner::learn_from(RecordId id) {
  for (; learnt_ < answers_.size() && answers_[learnt_].known_with <= id; ++learnt_) learn(answers_[learnt_]);
}

void Learner::learn(const Answer& answer) {
  const index::Red& red = *seen_.reds.find(answer.red);
  Example& example = examples_[red.number];
  const Prediction& predicted = predictions_[red.number];
  if (!predicted.model || (example.group == kSummaryJobs && answer.question == kOwnFault)) return;
  FittedModel& model = models_[example.group];
  if (answer.question == kOwnFault) {
    // The stories have already taken a mark in.
    if (answer.is_certain && red.overrides.empty())
      model.check_stories(answer.value > 0, predicted.code_weight, example.worth);
    // On the trunk no later commit shows a fault to be its own, so its answers would all be no.
    if (is_on_trunk(seen_.history, answer.red)) return;
  }
  example.answers[answer.question] = answer.value;
  model.learn(answer.question, example.features, answer.value, example.worth);
  if (example.group != kSummaryJobs) past_.add(predicted.keys, answer.question, answer.value, parameters_);
}

Estimate Learner::estimate(const Context& context) const {
  const Prediction& predicted = predictions_[context.red.number];
  const auto stories = by_stories(context);
  if (!predicted.model) return {stats::sigmoid(stories[kOwnFault]), context.belief().p_retry_pass};

  // The regression learns of own faults only on changes, where the next commit settles them.
  const bool is_on_change = !context.belief().direct && !is_on_trunk(seen_.history, context.red.record);
  const double trust = is_proven(context) ? 1 : predicted.model->trust_in_stories();
  const double trust_on_fault = is_on_change ? trust : 1;

  // What has come to light since the red finished moves the regression's answers too.
  auto regression = predicted.by_regression;
  const double limit = parameters_["learning.later_evidence_limit"_p];
  for (const evidence::Question question : {kRetryPasses, kOwnFault}) {
    regression[question] +=
        std::lerp(parameters_["learning.later_evidence_worth"_p], 1, question == kRetryPasses ? trust : 0) *
        (std::clamp(stories[question], -limit, limit) - std::clamp(predicted.by_stories[question], -limit, limit));
  }
  const std::optional<double> answer = examples_[context.red.number].answers[kOwnFault];
  if (answer) regression[kOwnFault] += parameters_["learning.next_commit_moves_by"_p] * (2 * *answer - 1);

  const auto mixed = [&](evidence::Question question, double share) {
    return std::lerp(stats::sigmoid(regression[question]), stats::sigmoid(stories[question]), share);
  };
  // Re-runs answer their question directly, so the regression takes over the forecast as they add up.
  const double worth = parameters_["trust.worth_in_reruns"_p];
  const double trust_on_retry = trust * worth / (worth + predicted.model->reruns_learnt());
  return {mixed(kOwnFault, trust_on_fault), mixed(kRetryPasses, trust_on_retry), trust_on_fault,
          predicted.model->usual_own_fault()};
}

std::vector<evidence::Fact> Learner::facts(Context context, const index::Failure& failure,
                                           const Estimate& estimate) const {
  if (context.belief().direct) return {};
  const Parameters& p = parameters_;
  const Prediction& predicted = predictions_[context.red.number];
  context.past_outcomes = &predicted.past_outcomes;
  std::vector<evidence::Fact> facts = kinds::observe(context, failure, true).facts;
  const double trust = estimate.trust_in_stories;
  for (evidence::Fact& fact : facts) {
    const double in_stories =
        fact.ratio > 0 ? std::min<double>(std::abs(std::log(fact.ratio)), p["reasons.strongest_story_fact"_p]) : 0;
    const double in_regression =
        predicted.model ? predicted.by_kind[fact.kind] * (fact.favours.contains(cause::broken) ? 1 : -1) : 0;
    fact.strength =
        std::lerp(std::max(0.0, in_regression) + p["reasons.story_facts_worth"_p] * in_stories, in_stories, trust);
  }
  std::erase_if(facts, [&](const evidence::Fact& fact) {
    return fact.ratio == 0 && fact.strength < p["reasons.least_strength"_p];
  });
  std::ranges::stable_sort(facts, std::greater(), &evidence::Fact::strength);
  return facts;
}

}  // namespace flakecast::verdict::learning
