#include "verdict/machine_story.hpp"

#include <algorithm>
#include <flakecast/stats.hpp>
#include <utility>

#include "verdict/priors.hpp"

namespace flakecast {
namespace {

struct FaultPrior {
  double share;                     ///< of the time
  double lasts;                     ///< seconds
  std::array<double, 2> strengths;  ///< the shares of its jobs that it may fail, equally likely
};

constexpr std::array<FaultPrior, kScopes> kFaultPriors{{
    {0.008, 4 * kHour, {0.6, 0.95}},  // a pool
    {0.008, 2 * kDay, {0.5, 0.9}},    // a runner
    {0.001, 3 * kDay, {0.9, 0.99}},   // a runner at one job
}};

constexpr size_t kMostShifts = 40;
constexpr double kRepeatedStrike = 4;
/// A red that shows no sign of a machine's fault needs this many independent failures around it that do.
constexpr int kLeastWitnesses = 3;
/// A walk ends where passes have made a fault that reaches so far this unlikely.
constexpr double kFaintestReach = 1e-4;

struct Neighbour {
  double strike;  ///< 0 for a pass
  double leave;
};

/// Failures that share either may share a mistake: one run can build the changes of several components.
struct Origins {
  uint32_t change;
  uint32_t run;
};

class MachineInquiry {
 public:
  MachineInquiry(const Inquiry& inquiry, Scope scope) : inquiry_(inquiry), scope_(scope), prior_(kFaultPriors[scope]) {}

  MachineStory weigh(double rarity) {
    const std::span<const Shift> shifts = inquiry_.casebook.shifts(scope_, inquiry_.red.record);
    if (shifts.size() < 2) return {};
    const std::vector<Neighbour> before = walk(shifts, -1);
    const std::vector<Neighbour> after = walk(shifts, 1);
    if (story_.facts.failed == 0 || (witnesses_ < kLeastWitnesses && !points_to_machine(inquiry_.red))) return {};

    double struck = 0;
    double spared = 1;
    for (const double strength : prior_.strengths) {
      const double share = prior_.share / prior_.strengths.size();
      // A fault that struck this job alone is a blip, which is counted apart.
      const double alone = (before.empty() ? 1 : before.front().leave) * (after.empty() ? 1 : after.front().leave);
      const double odds =
          share * std::max(0.0, evidence(before, strength, share) * evidence(after, strength, share) - alone);
      struck += odds * strength;
      spared += odds * (1 - strength);
    }
    story_.odds = struck / spared;
    constexpr double kDoubt = 0.3;
    story_.fit =
        prior::kLooksDifferent + (1 - prior::kLooksDifferent) * (alike_ / rarity + kDoubt) / (compared_ + kDoubt);
    return story_;
  }

 private:
  std::vector<Neighbour> walk(std::span<const Shift> shifts, int direction) {
    std::vector<Neighbour> neighbours;
    const Shift own = inquiry_.casebook.shift_of(inquiry_.red.record);
    Time previous = own.time;
    double reach = 1;
    for (ptrdiff_t at = std::ranges::lower_bound(shifts, own) - shifts.begin() + direction;
         at >= 0 && at < std::ssize(shifts); at += direction) {
      const Shift& shift = shifts[at];
      if (shift.time > inquiry_.horizon.now || neighbours.size() >= kMostShifts || reach < kFaintestReach) break;
      if (!inquiry_.horizon.shows(shift.record)) continue;
      const Case* red = shift.is_red ? inquiry_.casebook.case_of(shift.record) : nullptr;
      if (red && !red->weighed) continue;
      const double leave =
          std::min(0.9, 0.005 + std::abs(shift.time - std::exchange(previous, shift.time)) / prior_.lasts);
      neighbours.push_back({red ? strike_of(*red) : 0, leave});
      reach *= 1 - leave;
      if (red) compare(*red, reach);
      reach = std::min(1.0, reach * ratio(neighbours.back(), prior_.strengths.front()));
    }
    // The counts cover the stretch up to the furthest failure.
    std::span<const Neighbour> stretch = neighbours;
    while (!stretch.empty() && stretch.back().strike < 1) stretch = stretch.first(stretch.size() - 1);
    story_.facts.ran += stretch.size();
    story_.facts.failed += std::ranges::count_if(stretch, [](const Neighbour& n) { return n.strike > 0; });
    return neighbours;
  }

  /// One mistake can fail many jobs of its change, and a broken trunk fails one job again and again. Such repeats
  /// count for little, unless something other than the company they keep points to the machine.
  double strike_of(const Case& other) {
    const double strike = other.strike[scope_];
    const uint32_t change = inquiry_.history().revision_of(other.record).change;
    const Origins origins{change, inquiry_.history().links(other.record).run};
    const auto is_related = [&](const Origins& known) {
      return known.change == origins.change || known.run == origins.run;
    };
    const bool is_fresh =
        !is_related({inquiry_.revision().change, inquiry_.links().run}) && !other.repeats_last_failure;
    const bool is_new = is_fresh && std::ranges::none_of(seen_, is_related);
    if (is_new) seen_.push_back(origins);
    witnesses_ += strike > 1 && (is_new || points_to_machine(other));
    return is_new || points_to_machine(other) ? strike : std::min(strike, is_fresh ? kRepeatedStrike : 1);
  }

  static bool points_to_machine(const Case& red) {
    const Facts& facts = red.symptoms.front().facts;
    if (red.no_runner || red.comes_and_goes || facts.retries_passed || facts.platforms_passed ||
        clue_factor(red, cause::infra) > 1)
      return true;
    return red.ending == kAtOnce && clue_factor(red, cause::broken) <= 1;
  }

  /// One fault tends to fail jobs in one way.
  void compare(const Case& other, double reach) {
    const History& history = inquiry_.history();
    const Case& red = inquiry_.red;
    const double machine = machine_weight(other.weights);
    // Failures of one revision would look alike whatever their cause.
    const bool related = history.revision_of(other.record).change == inquiry_.revision().change;
    const double weight = std::min(1.0, 10 * reach) * (related ? machine : 0.1 + 0.9 * machine);
    compared_ += weight;
    const bool same_manner = other.ending == red.ending &&
                             (red.ending == kInTests || history.record(other.record).step == inquiry_.record().step);
    if (other.signature != red.signature || !same_manner) return;
    // A machine that fails one job may well fail one test of it each time.
    const bool same_test =
        scope_ == kRunnerAtJob && red.ending == kInTests && other.symptoms.front().test == red.symptoms.front().test;
    alike_ += weight * (same_test ? 0.5 * std::max<double>(red.known_tests, prior::kFewestTests) : 1);
  }

  static double ratio(const Neighbour& neighbour, double strength) {
    return 1 - strength + strength * neighbour.strike;
  }

  static double evidence(const std::vector<Neighbour>& neighbours, double strength, double share) {
    std::array<stats::Step, kMostShifts> steps{};
    std::ranges::transform(neighbours, steps.begin(),
                           [&](const Neighbour& n) { return stats::Step{ratio(n, strength), n.leave}; });
    return stats::fault_evidence(std::span(steps).first(neighbours.size()), share);
  }

  const Inquiry& inquiry_;
  Scope scope_;
  const FaultPrior& prior_;
  MachineStory story_;
  std::vector<Origins> seen_;
  int witnesses_ = 0;
  double compared_ = 0;
  double alike_ = 0;
};

}  // namespace

MachineStory weigh_machine(const Inquiry& inquiry, Scope scope, double rarity) {
  return MachineInquiry(inquiry, scope).weigh(rarity);
}

}  // namespace flakecast
