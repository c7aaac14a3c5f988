#include "hunt/hunt.hpp"

#include <algorithm>

#include "hunt/bisection.hpp"
#include "hunt/trials.hpp"

namespace flakecast::hunt {
namespace {

/// How unlikely by chance a difference must be to blame other tests, which four failures beside five passes are; and
/// to blame the load.
constexpr double kChanceToBlameTests = 0.01;
constexpr double kChanceToBlameLoad = 0.05;
/// Lower, since mixed results are tested again after each run.
constexpr double kChanceToBlameOnMixedResults = 0.002;
/// However often it has passed alone: a rare race can do that too.
constexpr uint32_t kLeastToBlameTests = 4;
constexpr size_t kMostNeededTests = 4;
/// Blaming another test takes so many and one more anyway, and a race that shows in them saves a search.
constexpr uint32_t kAloneInRound = 4;
/// A seed puts a polluter first only one time in two.
constexpr uint32_t kSeedsInRound = 6;

class Hunter {
 public:
  Hunter(runners::Suite& suite, const Request& request)
      : request_(request), trials_(suite, request, findings_), has_seeds_(suite.runner().shuffles_by_seed()) {}

  Findings run() && {
    try {
      search();
      if (findings_.others.empty() && fails_by_itself()) measure_by_itself();
      check_command();
    } catch (const Stopped&) {
      trials_.note("the hunt was cut short, so this rests on few runs");
    }
    findings_.diagnosis = diagnose();
    if (fails_by_itself()) shortest_ = Trial();
    if (shortest_) findings_.command = trials_.command_for(shortest_->before, shortest_->seed);
    return std::move(findings_);
  }

 private:
  Count count(Condition condition) const {
    const auto found = findings_.counts.find(condition);
    return found == findings_.counts.end() ? Count() : found->second;
  }
  bool fails_by_itself() const { return count(Condition::alone).failures || count(Condition::load).failures; }
  bool never_passes_by_itself() const {
    const Count alone = count(Condition::alone);
    const Count load = count(Condition::load);
    return alone.runs && alone.failures == alone.runs && load.failures == load.runs;
  }
  /// False once the condition has had its runs.
  bool take_turn(Condition condition) {
    return request_.conditions.contains(condition) && started_[condition]++ < request_.runs;
  }

  /// The conditions take turns, so that a short budget reaches them all.
  void search() {
    const std::array<std::pair<Condition, uint32_t>, 4> turns{{{Condition::alone, kAloneInRound},
                                                               {Condition::order, 1},
                                                               {Condition::shuffled, has_seeds_ ? kSeedsInRound : 1},
                                                               {Condition::load, 2}}};
    for (uint32_t round = 0; round < request_.runs; ++round) {
      for (const auto& [condition, times] : turns) {
        for (uint32_t time = 0; time < times && take_turn(condition); ++time) {
          if (settles(trials_.under(condition))) return;
        }
      }
    }
  }

  bool settles(const Trial& trial) {
    if (trial.outcome != outcome::fail) return false;
    if (fails_by_itself()) return true;
    if (!shortest_) passes_alone_at_first_ = count(Condition::alone).runs;
    if (!shortest_ || trial.before.size() < shortest_->before.size()) shortest_ = trial;
    return single_out(trial) || fails_by_itself();
  }

  /// Looks among the tests before it for those that gave the trial its outcome, where alone it has the other.
  bool single_out(const Trial& trial) {
    // A pollution that does not always show misleads a search, so each later one asks more often.
    const uint32_t tries = 1 + (2 * searches_++);
    const auto shows = [&](const Words& tests) {
      for (uint32_t left = tries; left > 0; --left) {
        if (trials_.after(tests, trial.seed).outcome == trial.outcome) return true;
      }
      return false;
    };
    std::optional<Words> needed = find_needed(trial.before, shows, std::min<size_t>(tries + 1, kMostNeededTests));
    if (!needed) {
      // The cheapest explanation is chance.
      for (uint32_t left = 2 * tries; left > 0 && is_steady_alone(trial.outcome); --left)
        trials_.under(Condition::alone);
      return false;
    }
    for (size_t i = needed->size(); i-- > 0 && needed->size() > 1;) {
      Words fewer = *needed;
      fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
      if (shows(fewer)) needed = fewer;
    }
    return confirm({trial.outcome, *needed, trial.seed});
  }

  /// True unless the test has had this outcome alone too.
  bool is_steady_alone(Outcome after_others) const {
    return after_others == outcome::fail ? !fails_by_itself() : never_passes_by_itself();
  }

  /// Runs it with and without the suspects in turn, until chance cannot explain the difference.
  bool confirm(const Trial& suspects) {
    Count shown{1, 1};  // by the search's last run; here `failures` counts the suspects' outcome
    // Only a run alone after them shows that what the suspects leave does not outlive their process.
    const uint32_t alone_before = count(Condition::alone).runs;
    const auto is_clear = [&] {
      const uint32_t alone = count(Condition::alone).runs;
      if (alone == alone_before || shown.failures < kLeastToBlameTests) return false;
      if (shown.failures == shown.runs) return chance_of_excess(shown, {alone, 0}) < kChanceToBlameTests;
      // The search ended on that run because of its outcome, so beside mixed results it is no evidence.
      return chance_of_excess({shown.runs - 1, shown.failures - 1}, {alone, 0}) < kChanceToBlameOnMixedResults;
    };
    for (uint32_t turn = 0; turn < std::max(request_.runs, 5U) && is_steady_alone(suspects.outcome); ++turn) {
      const Outcome outcome = trials_.after(suspects.before, suspects.seed).outcome;
      shown.runs += outcome != outcome::unknown;
      shown.failures += outcome == suspects.outcome;
      // Mixed results look like a race, which only runs alone can show.
      const bool needs_alone = turn == 0 || shown.failures < shown.runs || count(Condition::alone).runs <= shown.runs;
      if (!is_clear() && needs_alone) trials_.under(Condition::alone);
      if (!is_clear() || !is_steady_alone(suspects.outcome)) continue;
      findings_.others = suspects.before;
      findings_.after_others = {shown.runs,
                                suspects.outcome == outcome::fail ? shown.failures : shown.runs - shown.failures};
      shortest_ = suspects;
      return true;
    }
    return false;
  }

  void measure_by_itself() {
    for (uint32_t round = 0; round < request_.runs; ++round) {
      for (const Condition condition : {Condition::alone, Condition::load}) {
        if (count(condition).runs < request_.runs && request_.conditions.contains(condition)) trials_.under(condition);
      }
    }
    for (const Condition condition : {Condition::order, Condition::shuffled}) {
      if (!never_passes_by_itself() || !request_.conditions.contains(condition)) continue;
      const Trial trial = trials_.under(condition);
      if (trial.outcome == outcome::pass && single_out(trial)) return;
    }
  }

  /// The printed command lacks what kept the order here. A failure by chance cannot be checked in one run.
  void check_command() {
    const bool is_polluted = diagnose() == Diagnosis::polluted;
    const bool is_certain = is_polluted && findings_.after_others.failures == findings_.after_others.runs;
    if (!is_certain && !never_passes_by_itself()) return;
    const Trial typed = is_polluted ? shortest_.value_or(Trial()) : Trial();
    if (trials_.after(typed.before, typed.seed, runners::Suite::Form::plain).outcome == outcome::fail) return;
    trials_.note(
        "the command did not fail as it is printed: a plugin may change the order, or the failure takes a file that "
        "is only imported");
  }

  Diagnosis diagnose() const {
    const Count alone = count(Condition::alone);
    const Count load = count(Condition::load);
    if (!findings_.others.empty()) return alone.failures ? Diagnosis::dependent : Diagnosis::polluted;
    if (never_passes_by_itself()) return Diagnosis::broken;
    if (passes_alone_at_first_ && alone.runs - alone.failures == passes_alone_at_first_ &&
        chance_of_excess({alone.failures, alone.failures}, {passes_alone_at_first_, 0}) < kChanceToBlameLoad)
      return Diagnosis::left_over;
    if (!alone.failures && chance_of_excess(load, alone) < kChanceToBlameLoad) return Diagnosis::load;
    if (fails_by_itself()) return Diagnosis::racy;
    return shortest_ ? Diagnosis::in_suite : Diagnosis::not_reproduced;
  }

  const Request& request_;
  Findings findings_{request_.test};
  Trials trials_;
  bool has_seeds_;
  std::map<Condition, uint32_t> started_;
  uint32_t searches_ = 0;
  uint32_t passes_alone_at_first_ = 0;  ///< before it first failed among other tests
  std::optional<Trial> shortest_;       ///< of the failing runs with other tests
};

}  // namespace

Findings hunt(runners::Suite& suite, const Request& request) { return Hunter(suite, request).run(); }

}  // namespace flakecast::hunt
