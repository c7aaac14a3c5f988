#include "verdict/weighing.hpp"

#include <algorithm>
#include <numeric>

#include "verdict/machine_story.hpp"
#include "verdict/priors.hpp"
#include "verdict/symptom_groups.hpp"

namespace flakecast {
namespace {

/// No probability that another is divided by falls below this.
constexpr double kSmallest = 1e-12;

/// The machine's stories: the probability that each would fail the job in this way.
struct MachineOdds {
  double blip = 0;
  std::array<double, kScopes> lasting{};
  std::array<double, kScopes> fit{};

  double total() const { return std::accumulate(lasting.begin(), lasting.end(), blip); }

  void share_out(double weight, Weights& weights) const {
    weights.blip = weight * blip / total();
    weights.pool = weight * lasting[kPool] / total();
    weights.runner = weight * (lasting[kRunner] + lasting[kRunnerAtJob]) / total();
  }
};

MachineOdds weigh_machines(const Inquiry& inquiry, double manner, Case& red) {
  const Experience& experience = inquiry.experience;
  const double text = std::min(
      1.0, experience.frequency(red.record, red.signature) * experience.lift(red.record, red.signature)[kMachine]);
  MachineOdds odds{.blip = experience.blip_rate(red.record)};
  for (const Scope scope : {kPool, kRunner, kRunnerAtJob}) {
    const MachineStory story = weigh_machine(inquiry, scope, text * manner);
    odds.lasting[scope] = story.odds * story.fit;
    odds.fit[scope] = story.fit;
    red.machine_facts[scope] = story.facts;
  }
  return odds;
}

}  // namespace

void weigh(Case& red, const Casebook& casebook, const Experience& experience, Horizon horizon) {
  const Inquiry inquiry{casebook, experience, horizon, red};
  const ByOrigin manner = experience.manner(red);
  const std::vector<SymptomGroup> groups = group_symptoms(inquiry, manner, red.symptoms);
  const MachineOdds machine = weigh_machines(inquiry, manner[kMachine], red);

  // Either no machine struck and each group has a story of its own, or one did and explains at least one group.
  // Everything is relative to the first of these.
  double any_picked = 0;
  for (const SymptomGroup& group : groups)
    any_picked += (1 + any_picked) * group.picked / std::max(group.software(), kSmallest);
  const double look = manner[kMachine] * (red.no_runner ? 1e12 : clue_factor(red, cause::infra));
  const double struck = machine.total() * look;
  const double total = 1 + struck * any_picked;

  double no_change = 1;
  double no_code = 1;
  red.lessons.clear();
  for (const SymptomGroup& group : groups) {
    const double software = std::max(group.software(), kSmallest);
    const double by_machine = struck * (1 + any_picked) * group.picked / (software + group.picked) / total;
    const double by_software = (1 + struck * ((1 + any_picked) * software / (software + group.picked) - 1)) / total;
    Weights weights{};
    weights.change = by_software * group.change / software;
    weights.trunk = by_software * group.trunk / software;
    weights.chance = by_software * (software - group.change - group.trunk) / software;
    machine.share_out(by_machine, weights);
    const double alibi = (group.chance + software * by_machine / std::max(by_software, kSmallest)) / group.code_look;
    for (const uint32_t member : group.members) {
      red.symptoms[member].weights = weights;
      red.symptoms[member].alibi = std::max(alibi, kSmallest);
    }
    red.lessons.push_back({group.signature, group.shape, {code_weight(weights), weights.chance, by_machine}});
    no_change *= 1 - weights.change;
    no_code *= std::max(0.0, 1 - code_weight(weights));
  }

  // Beside failing tests, a clue to broken code may be about a fault that no test shows.
  if (const double odds = red.ending == kInTests ? (clue_factor(red, cause::broken) - 1) * prior::kFaultBesideTests : 0;
      odds > 0) {
    no_code /= 1 + odds;
    if (inquiry.revision().place != place::trunk) no_change /= 1 + odds;
  }

  // The job takes its gravest cause: the change, the trunk, the machine, and only then chance.
  const double only_chance =
      std::accumulate(groups.begin(), groups.end(), 1 / total, [](double share, const SymptomGroup& group) {
        return share * group.chance / std::max(group.software(), kSmallest);
      });
  red.weights.change = 1 - no_change;
  red.weights.trunk = std::max(0.0, no_change - no_code);
  red.weights.chance = std::min(no_code, only_chance);
  machine.share_out(no_code - std::min(no_code, only_chance), red.weights);
  // Only a job that names no tests leans on other jobs, and such a job is one group.
  const SymptomGroup& first = groups.front();
  const double shared_change = red.weights.change * first.shared_change / std::max(first.change, kSmallest);
  const double shared_trunk = red.weights.trunk * first.shared_trunk / std::max(first.trunk, kSmallest);
  const double unshared = std::max(1 - shared_change - shared_trunk, kSmallest);
  red.own_change = std::clamp((red.weights.change - shared_change) / unshared, 0.0, 1.0);
  red.own_trunk = std::clamp((red.weights.trunk - shared_trunk) / unshared, 0.0, 1.0);
  for (size_t scope = 0; scope < kScopes; ++scope) {
    const double otherwise = 1 / (look * any_picked) + std::max(machine.blip, machine.total() - machine.lasting[scope]);
    red.strike[scope] = std::max(kSmallest, machine.fit[scope] / otherwise);
  }
  red.weighed = true;
}

}  // namespace flakecast
