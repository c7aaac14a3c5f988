#include "verdict/evidence/machine_neighbours.hpp"

#include <bitset>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "verdict/evidence/clues.hpp"
#include "verdict/evidence/red_outlines.hpp"

namespace flakecast::verdict::evidence {
namespace {

using index::RedOutline;
using Placement = index::MachineIndex::Placement;

/// One run can build the changes of several components.
bool may_share_a_mistake(const Placement& a, const Placement& b) { return a.change == b.change || a.run == b.run; }

/// Reds of which no two may share a mistake.
class UnrelatedReds {
 public:
  bool add_if_unrelated(const Placement& red) {
    const bool may_be_related = changes_[red.change % kBits] || runs_[red.run % kBits];
    if (may_be_related &&
        std::ranges::any_of(reds_, [&](const Placement* known) { return may_share_a_mistake(red, *known); }))
      return false;
    changes_[red.change % kBits] = runs_[red.run % kBits] = true;
    reds_.push_back(&red);
    return true;
  }

 private:
  static constexpr size_t kBits = 1024;

  boost::container::small_vector<const Placement*, 32> reds_;
  std::bitset<kBits> changes_, runs_;  ///< these spare most searches
};

class MachineWalker {
 public:
  MachineWalker(const Context& context, index::Scope scope, RivalFault rival)
      : context_(context), p_(context.parameters), scope_(scope), rival_(rival), prior_(fault_prior(p_, scope)) {}

  inference::MachineEvidence observe(MachineCount& count) && {
    const std::span<const index::JobStart> starts = machines_.starts(own_.machines[scope_]);
    if (starts.size() >= 2) {
      evidence_.before = walk(starts, -1);
      evidence_.after = walk(starts, 1);
    }
    evidence_.is_enough =
        count_.failed > 0 &&
        (independent_failures_ >= p_.count("machine.least_independent_failures"_p) || has_sign_of_machine(context_));
    count = evidence_.is_enough ? count_ : MachineCount();
    return std::move(evidence_);
  }

 private:
  /// `distance` is from the start of the red's own job.
  RedOutline outline_of(uint32_t red, Time distance) const {
    const Placement& other = machines_.placement(red);
    if (other.repo == own_.repo)
      return outline_by_beliefs(context_.about(context_.seen.reds.all()[other.number_in_repo]), scope_);
    RedOutline outline = context_.seen.shared.outlines[red];
    if (rival_.odds > 0 && outline.is_weighed && other.machines[rival_.scope] == own_.machines[rival_.scope]) {
      const double p_lasts = std::exp(-distance / rival_lasts_);
      outline.ratio = 1 / (1 / outline.ratio + rival_.odds * p_lasts);
    }
    return outline;
  }

  std::vector<inference::MachineNeighbour> walk(std::span<const index::JobStart> starts, int direction) {
    const size_t most = p_.count("limits.machine_jobs_each_side"_p);
    const double faintest = p_["limits.faintest_reach"_p];
    const double ends_at_most = p_["machine.ends_at_most"_p];
    const double ends_at_a_job = p_["machine.ends_at_a_job"_p];
    std::vector<inference::MachineNeighbour> neighbours;
    neighbours.reserve(most);
    const ptrdiff_t own = own_.positions[scope_];
    Time previous = starts[own].time;
    double p_reaches = 1;  // that a fault extends as far as the walk has come
    for (ptrdiff_t at = own + direction; at >= 0 && at < std::ssize(starts); at += direction) {
      const index::JobStart& start = starts[at];
      if (start.time > context_.horizon.now || neighbours.size() >= most || p_reaches < faintest) break;
      if (start.record >= context_.horizon.end_in_whole) {
        at += direction * machines_.unfinished_after(start, direction, context_.horizon.end_in_whole);
        continue;
      }
      const bool is_red = start.red != kNone;
      const RedOutline red = is_red ? outline_of(start.red, std::abs(start.time - starts[own].time)) : RedOutline();
      if (is_red && !red.is_weighed) continue;
      const double gap = std::abs(start.time - std::exchange(previous, start.time));
      const double leave = std::min(ends_at_most, ends_at_a_job + gap / prior_.lasts);
      neighbours.push_back({is_red ? ratio_of(red, machines_.placement(start.red)) : 0, leave});
      p_reaches *= 1 - leave;
      if (is_red) compare_appearance(red, machines_.placement(start.red), p_reaches);
      p_reaches = std::min(1.0, p_reaches * neighbours.back().ratio_at(prior_.strengths.front()));
    }
    std::span<const inference::MachineNeighbour> stretch = neighbours;
    while (!stretch.empty() && stretch.back().ratio < 1) stretch = stretch.first(stretch.size() - 1);
    count_.ran += stretch.size();
    count_.failed += std::ranges::count_if(stretch, [](const auto& neighbour) { return neighbour.ratio > 0; });
    return neighbours;
  }

  /// One mistake can fail many jobs of its change, and a broken trunk fails one job again and again. Such repeats
  /// count for little, unless they have a sign of the machine of their own.
  double ratio_of(const RedOutline& other, const Placement& place) {
    const bool is_unrelated = !may_share_a_mistake(place, own_) && !other.repeats_last_failure;
    const bool is_independent = is_unrelated && counted_.add_if_unrelated(place);
    if (!is_independent && !other.has_sign_of_machine)
      return std::min(other.ratio, is_unrelated ? p_["machine.repeated_failure_ratio"_p] : 1);
    independent_failures_ += other.ratio > 1;
    return other.ratio;
  }

  /// One fault tends to fail jobs in one way.
  void compare_appearance(const RedOutline& other, const Placement& place, double p_reaches) {
    const Red& red = context_.red;
    // Failures of one change would look alike whatever their cause.
    const double least = place.change == own_.change ? 0 : p_["machine.least_comparison"_p];
    const double weight =
        std::min(1.0, p_["machine.comparison_per_reach"_p] * p_reaches) * (least + (1 - least) * other.machine_weight);
    evidence_.compared += weight;
    const bool in_tests = red.ending == index::kInTests;
    if (other.signature != red.signature || other.ending != red.ending || (!in_tests && other.step != red.step)) return;
    // The runs of one job are all in one repository.
    const bool same_test =
        scope_ == index::kRunnerAtJob && in_tests &&
        context_.seen.reds.all()[place.number_in_repo].failures.front().test == red.failures.front().test;
    evidence_.alike += weight * (same_test ? p_["machine.fails_the_same_test"_p] * context_.tests_in_job() : 1);
  }

  const Context& context_;
  const index::MachineIndex& machines_ = context_.seen.shared.machines;
  const Placement& own_ = machines_.placement(context_.red.number_in_whole);
  const Parameters& p_;
  index::Scope scope_;
  RivalFault rival_;
  const double rival_lasts_ = fault_prior(p_, rival_.scope).lasts;
  inference::FaultPrior prior_;
  inference::MachineEvidence evidence_;
  MachineCount count_;
  UnrelatedReds counted_;
  size_t independent_failures_ = 0;
};

}  // namespace

inference::FaultPrior fault_prior(const Parameters& p, index::Scope scope) {
  if (scope == index::kPool)
    return {p["machine.pool.share"_p], p["machine.pool.lasts"_p], p.list("machine.pool.strengths"_p)};
  if (scope == index::kRunner)
    return {p["machine.runner.share"_p], p["machine.runner.lasts"_p], p.list("machine.runner.strengths"_p)};
  return {p["machine.runner_at_job.share"_p], p["machine.runner_at_job.lasts"_p],
          p.list("machine.runner_at_job.strengths"_p)};
}

bool says_anything_of_machine(const Context& context) {
  return context.record().pool || context.record().runner || context.red.no_runner ||
         clue_factor(context, cause::infra) > 1;
}

inference::MachineEvidence observe_machine(const Context& context, index::Scope scope, MachineCount& count,
                                           RivalFault rival) {
  count = {};
  if (!says_anything_of_machine(context)) return {};
  return MachineWalker(context, scope, rival).observe(count);
}

}  // namespace flakecast::verdict::evidence
