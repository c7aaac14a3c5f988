#include "verdict/weighing.hpp"

#include <boost/container/small_vector.hpp>

#include "verdict/decision/overrides.hpp"
#include "verdict/evidence/clues.hpp"
#include "verdict/evidence/confinement.hpp"
#include "verdict/evidence/flake_history.hpp"
#include "verdict/evidence/machine_neighbours.hpp"
#include "verdict/evidence/other_commits.hpp"
#include "verdict/evidence/own_commits.hpp"
#include "verdict/evidence/same_code.hpp"
#include "verdict/evidence/sibling_jobs.hpp"
#include "verdict/evidence/test_shape.hpp"
#include "verdict/inference/failure_groups.hpp"

namespace flakecast::verdict {
namespace {

using enum inference::Origin;
using evidence::Failure;
using namespace parameters::literals;

class Weighing {
 public:
  Weighing(const evidence::Context& context, evidence::Beliefs& beliefs)
      : context_(context),
        p_(context.parameters),
        red_(context.red),
        beliefs_(beliefs),
        in_tests_(red_.ending == index::kInTests),
        tests_in_job_(in_tests_ ? context.tests_in_job() : 1),
        ending_(context.rates.ending(red_)) {
    // For a test, ending in tests is part of the prior; for a job, how it ended is part of its appearance.
    const double share = in_tests_ ? ending_[kCode] / tests_in_job_ : 1;
    priors_ = {context.rates.change_rate(red_.record) * share, p_["trunk.broken_share"_p] * share, 0};
  }

  void run() {
    evidence::RedBelief& belief = beliefs_.of(red_);
    const Groups groups = group_failures();
    belief.groups.clear();
    inference::RedOdds odds;
    for (const Group& group : groups) odds.groups.push_back(weigh_group(group, belief.groups.emplace_back()));
    weigh_machines(odds, belief.machines);
    // Beside failing tests, a clue to broken code may be about a fault that no test shows.
    if (in_tests_)
      odds.hidden_fault = std::max(0.0, (clue_factor(context_, cause::broken) - 1) * p_["code.fault_beside_tests"_p]);
    odds.on_trunk = context_.revision().place == place::trunk;

    const inference::RedWeights result = normalise(odds);
    for (size_t at = 0; at < groups.size(); ++at) {
      const auto& [weights, machine, p_other_cause] = result.groups[at];
      for (const Member& member : groups[at].weighed) {
        member.belief->weights = weights;
        member.belief->p_other_cause = p_other_cause;
      }
      belief.groups[at].weights = {inference::code_weight(weights), weights.chance, machine};
    }
    belief.weights = result.job;
    belief.own_change = result.own_change;
    belief.own_trunk = result.own_trunk;
    belief.machine_ratios = result.machine_ratios;
    belief.weighed = true;
  }

 private:
  struct Member {
    const Failure* failure;
    evidence::FailureBelief* belief;
    inference::FailureOdds odds;
  };
  /// Failures that favour the same story, and so are one event and not many.
  struct Group {
    boost::container::small_vector<Member, 1> weighed;
    boost::container::small_vector<const Failure*, 1> all;
  };
  using Groups = boost::container::static_vector<Group, inference::kFavourites>;

  /// The largest first. Of many tests that fail together only some are weighed, and the rest take their odds.
  Groups group_failures() {
    const size_t most = p_.count("limits.tests_weighed"_p);
    const size_t most_ordinary = p_.count("limits.ordinary_tests_weighed"_p);
    const std::span<evidence::FailureBelief> room = beliefs_.room_for_weighed(red_);
    std::array<Group, inference::kFavourites> by_favourite;
    std::array<size_t, 2> weighed{};
    std::array<Member, 2> last{};
    for (const Failure& failure : red_.failures) {
      const bool stands_out =
          red_.failures.size() > most_ordinary && (failure.signature != red_.signature || failed_lately(failure));
      Member& model = last[stands_out];
      if (weighed[stands_out] <
          (stands_out || model.odds.favourite != inference::kNoFavourite ? most : most_ordinary)) {
        evidence::FailureBelief& belief = room[weighed[0] + weighed[1]];
        model = {&failure, &belief, weigh_failure(failure, belief)};
        by_favourite[model.odds.favourite].weighed.push_back(model);
        ++weighed[stands_out];
      }
      beliefs_.assign(failure, *model.belief);
      by_favourite[model.odds.favourite].all.push_back(&failure);
    }
    Groups groups;
    const auto size_of = [](const Group& group) { return group.all.size(); };
    for (Group& group : by_favourite) {
      if (!group.all.empty())
        groups.insert(std::ranges::upper_bound(groups, size_of(group), std::greater(), size_of), std::move(group));
    }
    return groups;
  }

  /// True if the test has another failure nearby that no machine explains.
  bool failed_lately(const Failure& failure) const {
    const auto counts = [&](const Failure* other) {
      if (!other || other->record == red_.record) return false;
      const Time gap = std::abs(time_of(context_.history().record(other->record)) - time_of(context_.record()));
      return gap < p_.seconds("groups.nearby"_p) &&
             inference::machine_weight(context_.beliefs.of(*other).weights) < p_["groups.nearby_machine_below"_p];
    };
    const size_t each_side = p_.count("groups.nearby_failures"_p);
    // The previous one is among the nearest, and much quicker to find where thousands of tests fail.
    return each_side > 0 &&
           (counts(context_.seen.failures.previous(failure)) ||
            std::ranges::any_of(context_.occurrences(failure, each_side), counts, &index::Occurrence::failure));
  }

  inference::CodeEvidence observe_code(const Failure& failure, evidence::Counts& counts) const {
    const evidence::RevisionReader reader(context_, failure);
    inference::CodeEvidence code{context_.revision().place};
    observe_same_code(context_, reader, code, counts);
    observe_other_commits(context_, reader, code, counts);
    observe_own_commits(context_, reader, code, counts);
    if (!in_tests_) observe_sibling_jobs(context_, reader, code, counts);
    return code;
  }

  inference::FailureOdds weigh_failure(const Failure& failure, evidence::FailureBelief& belief) {
    evidence::Counts counts;
    const inference::ChanceEvidence flakes = observe_flakes(context_, failure);
    const inference::ChanceStory chance = weigh_chance(p_, flakes);
    evidence::count_flakes(p_, flakes, chance, counts);

    const double lift = context_.rates.lift(red_.record, failure.signature)[kCode];
    const inference::CodePriors priors = in_tests_ ? priors_of_test(p_, priors_, chance, lift)
                                                   : inference::CodePriors{priors_.change, priors_.trunk, chance.rate};
    const inference::CodeStory code = weigh_code(p_, priors, observe_code(failure, counts));
    if (code.shared_change + code.shared_trunk <= priors.change) counts.other_jobs_failed = 0;

    counts.on_change = inference::can_inherit(context_.revision().place);
    counts.tries_in_job = failure.tries;
    evidence::StoryRatios& ratios = counts.ratios;
    ratios.tries_in_job = std::pow(p_["chance.repeats_in_job"_p], 1.0 - failure.tries);
    ratios.flakes = chance.rate / (counts.has_flaked ? chance.base_rate : priors.change);
    ratios.message = chance.message_fit;
    ratios.other_commits = 1 + code.trunk_odds / priors.trunk;
    ratios.own_commits = code.own_commits_ratio;
    ratios.other_jobs =
        1 + (code.shared_change + code.shared_trunk) / std::max(code.change + code.trunk, inference::kSmallest);

    const std::optional<inference::Confinement> confined = observe_confinement(context_, failure);
    const double confinement = confined ? confinement_odds(p_, *confined) : 0;
    ratios.confinement = 1 + confinement / p_["confined.prior_odds"_p];
    if (confinement > 1) counts.confined = confined;
    if (in_tests_ && !counts.has_flaked)
      counts.flakes_of_others = context_.rates.flakes_with(red_.record, failure.signature);

    belief = {
        .change_prior = priors.change, .trunk_odds = code.trunk_odds, .flake_rate = chance.rate, .counts = counts};
    belief.p_same_appearance = std::min(
        1.0, flakes.message_frequency * lift * (in_tests_ || red_.ending == index::kAtOnce ? 1 : ending_[kCode]));
    const auto clue = [&](Cause cause) { return clue_factor(context_, cause, failure.test); };
    // A clue for `broken` is one for a broken trunk too, unless it is certain and says that this change is at fault.
    const double inherited = counts.on_change && has_certain_clue(context_, cause::broken) ? 0 : clue(cause::inherited);
    return inference::failure_odds(p_, {chance, code, priors_, failure.tries, lift, clue(cause::broken), inherited,
                                        clue(cause::flaky), confinement});
  }

  double chance_that_others_flake(const Member& lead, const Group& group) const {
    if (!in_tests_ || lead.odds.favourite != inference::kFavoursChance ||
        group.all.size() > p_.count("limits.tests_weighed"_p))
      return 0;
    double all = 1;
    for (const Failure* failure : group.all) {
      if (failure == lead.failure) continue;
      const Member& model = *std::ranges::find(group.weighed, &beliefs_.of(*failure), &Member::belief);
      all *= std::min(1.0, std::max(model.odds.chance, chance_of_failing_together(context_, *lead.failure, *failure)));
    }
    return all;
  }

  /// Sets `belief`, as yet without its weights.
  inference::GroupOdds weigh_group(const Group& group, evidence::GroupBelief& belief) {
    const Member& lead =
        *std::ranges::max_element(group.weighed, {}, [](const Member& m) { return m.odds.change + m.odds.trunk; });
    belief = {lead.failure->signature, {}, {}};
    inference::ByOrigin appearance = ending_;
    if (in_tests_) {
      belief.shape = shape_of(context_, {group.all.data(), group.all.size()});
      appearance = context_.rates.shape(red_.record, *belief.shape);
      for (const Member& member : group.weighed) member.belief->p_same_appearance *= appearance[kCode];
    }
    // A clue about the whole job is counted in weigh_machines.
    const model::GivenClue* own_clue =
        in_tests_ ? heaviest_clue_about(red_, cause::infra, lead.failure->test) : nullptr;
    return inference::group_odds(p_, {.lead = lead.odds,
                                      .appearance = appearance,
                                      .lift = context_.rates.lift(red_.record, belief.signature),
                                      .others_flake = chance_that_others_flake(lead, group),
                                      .in_tests = in_tests_,
                                      .is_mass_failure = is_mass_failure(context_),
                                      .is_largest = beliefs_.of(red_).groups.size() == 1,
                                      .has_jobs_signature = belief.signature == red_.signature,
                                      .members = group.all.size(),
                                      .failures_in_job = red_.failures.size(),
                                      .tests_in_job = tests_in_job_,
                                      .clue_infra = evidence::factor_of(p_, own_clue)});
  }

  void weigh_machines(inference::RedOdds& odds, evidence::MachineCounts& counts) const {
    const evidence::RepositoryRates& rates = context_.rates;
    const double p_same_message =
        std::min(1.0, rates.frequency(red_.record, red_.signature) * rates.lift(red_.record, red_.signature)[kMachine]);
    const auto weigh_scope = [&](index::Scope scope, evidence::RivalFault rival) {
      const auto seen = observe_machine(context_, scope, counts[scope], rival);
      odds.machines[scope] =
          weigh_machine(p_, evidence::fault_prior(p_, scope), seen, p_same_message * ending_[kMachine]);
      return evidence::RivalFault{scope, odds.machines[scope].odds * odds.machines[scope].fit};
    };
    // The pool keeps the failures that this runner does not explain, and the runner those that the pool then does not.
    const evidence::RivalFault runner = weigh_scope(index::kRunner, {});
    const evidence::RivalFault pool = weigh_scope(index::kPool, runner);
    if (pool.odds > 0 && runner.odds > 0 && !context_.seen.shared.outlines.empty()) weigh_scope(index::kRunner, pool);
    weigh_scope(index::kRunnerAtJob, {});
    // Where nothing is known of the machines, a fault of one is no different from a flake of the job.
    odds.blip = in_tests_ || says_anything_of_machine(context_) ? rates.blip_rate(red_.record) : inference::kSmallest;
    // A change that kills its runner every time looks like the machine's fault.
    const bool is_confined = !in_tests_ && beliefs_.of(red_.failures.front()).counts.confined;
    if (is_confined) odds.machines[index::kPool] = {};
    const double by_clue = is_confined ? 1 : clue_factor(context_, cause::infra);
    odds.machine_appearance = ending_[kMachine] * (red_.no_runner ? p_["machine.no_runner_factor"_p] : by_clue);
  }

  const evidence::Context& context_;
  const parameters::Parameters& p_;
  const index::Red& red_;
  evidence::Beliefs& beliefs_;
  bool in_tests_;
  double tests_in_job_;
  inference::ByOrigin ending_;  ///< P(the job ends as it did | origin)
  inference::CodePriors priors_{};
};

double distance(const Weights& a, const Weights& b) {
  return std::abs(a.change - b.change) + std::abs(a.trunk - b.trunk) + std::abs(a.chance - b.chance) +
         std::abs(a.blip - b.blip) + std::abs(a.runner - b.runner) + std::abs(a.pool - b.pool);
}

}  // namespace

double weigh(const evidence::Context& context, evidence::Beliefs& beliefs, evidence::RepositoryRates& rates) {
  const index::Red& red = context.red;
  evidence::RedBelief& belief = beliefs.of(red);
  const Weights before = belief.weights;
  rates.remove(red, belief);
  if (belief.direct) {
    belief.weighed = false;
    belief.weights = {};
    for (evidence::FailureBelief& failure : beliefs.room_of(red)) failure.weights = {};
  } else {
    Weighing(context, beliefs).run();
    decision::override_weights(red, context.revision().place, beliefs);
  }
  rates.add(red, belief);
  return distance(before, belief.weights);
}

bool is_clear(const evidence::RedBelief& belief, const parameters::Parameters& parameters) {
  const Weights& w = belief.weights;
  return std::max({w.change, w.trunk, w.chance, w.runner, w.pool}) > parameters["replay.clear_above"_p];
}

}  // namespace flakecast::verdict
