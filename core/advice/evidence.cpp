#include "advice/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <flakecast/text.hpp>
#include <utility>

namespace flakecast {
namespace {

/// Sorts observations by whether they favour one cause.
class Scales {
 public:
  explicit Scales(Cause cause) : cause_(cause) {}

  /// An observation that says nothing of the cause is left out.
  void add(std::string text, std::initializer_list<Cause> favours, std::initializer_list<Cause> opposes) {
    if (cause_ == cause::unknown || std::ranges::count(favours, cause_)) {
      evidence.pro.push_back(std::move(text));
    } else if (std::ranges::count(opposes, cause_)) {
      evidence.contra.push_back(std::move(text));
    }
  }

  Evidence evidence;

 private:
  Cause cause_;
};

void weigh_record(const Facts& facts, Scales& scales) {
  using namespace cause;
  if (facts.flakes >= 0.5) {
    scales.add(
        fmt::format("flaked in about {} of {}", std::max(1L, std::lround(facts.flakes)), counted(facts.runs, "run")),
        {flaky}, {broken, inherited, infra});
  } else if (facts.runs > 1) {
    scales.add(fmt::format("has no record of flaking in {}", counted(facts.runs, "run")), {broken, inherited}, {flaky});
  }
  if (facts.new_signature) scales.add("has never flaked with this message", {broken, inherited, infra}, {flaky});
  if (facts.others_failed) {
    scales.add(fmt::format("also failed on {} around this one{}", counted(facts.others_failed, "other commit"),
                           facts.trunk_failed ? fmt::format(", {} of them on the trunk", facts.trunk_failed) : ""),
               {inherited}, {});
  }
}

void weigh_same_code(const Facts& facts, Scales& scales) {
  using namespace cause;
  if (facts.retries_passed) {
    scales.add("passed on another try of the same code", {flaky, infra}, {broken, inherited});
  } else if (facts.retries_failed) {
    scales.add(fmt::format("failed all {} tries of this code", facts.retries_failed + 1), {broken, inherited},
               {flaky, infra});
  }
  if (facts.platforms_passed) {
    scales.add(fmt::format("passed here on {}", counted(facts.platforms_passed, "other platform")), {flaky, infra},
               {broken, inherited});
  }
  if (facts.platforms_failed) {
    scales.add(fmt::format("failed here on {} too", counted(facts.platforms_failed, "other platform")),
               {broken, inherited}, {flaky, infra});
  }
  if (facts.other_jobs_failed) {
    scales.add(fmt::format("failed together with {}", counted(facts.other_jobs_failed, "other job")),
               {broken, inherited}, {flaky});
  }
  if (facts.own_commits_failed) {
    scales.add(
        fmt::format("also failed on {} of this change", counted(facts.own_commits_failed, "neighbouring commit")),
        {broken}, {flaky, infra});
  }
}

void weigh_machines(const Table& table, const Verdict& verdict, const JobGrounds& grounds, Scales& scales) {
  using namespace cause;
  const Record& red = table.record(verdict.record);
  if (verdict.no_runner) scales.add("The job never got a runner.", {infra}, {});
  for (const auto& [scope, name, weight] :
       {std::tuple(kPool, red.pool, verdict.weights.pool), std::tuple(kRunner, red.runner, verdict.weights.runner)}) {
    const MachineFacts& facts = grounds.machines[scope];
    if (!name || weight < 0.02 || !facts.failed) continue;
    scales.add(fmt::format("{} {} failed {} of {} around this one.", scope == kPool ? "Pool" : "Runner",
                           table.text(name), facts.failed, counted(facts.ran, "other job")),
               {infra}, {broken, inherited, flaky});
  }
}

}  // namespace

Evidence evidence_for(const Judged& judged, const Verdict& verdict) {
  const JobGrounds& grounds = judged.grounds_of(verdict);
  if (!grounds.weighed) return {};
  Scales scales(verdict.cause);
  weigh_record(grounds.facts, scales);
  weigh_same_code(grounds.facts, scales);
  const bool on_change = judged.history.revision_of(verdict.record).place != place::trunk;
  if (verdict.cause == cause::broken && grounds.facts.others_failed) {
    (on_change ? scales.evidence.contra : scales.evidence.pro)
        .push_back(
            fmt::format("also failed on {} around this one", counted(grounds.facts.others_failed, "other commit")));
  }
  std::string subject = grounds.test == kNone      ? "The job"
                        : verdict.tests.count == 1 ? "The test"
                                                   : judged.history.test_title(grounds.test);
  for (auto* side : {&scales.evidence.pro, &scales.evidence.contra}) {
    for (std::string& phrase : *side) phrase = fmt::format("{} {}.", std::exchange(subject, "It"), phrase);
  }
  weigh_machines(judged.history, verdict, grounds, scales);

  if (const auto given = judged.clues.find(verdict.record); given != judged.clues.end()) {
    for (const GivenClue& clue : given->second) {
      if (clue.weight == 1) continue;
      const bool agrees = verdict.cause == cause::unknown || (clue.cause == verdict.cause) == (clue.weight > 1);
      (agrees ? scales.evidence.pro : scales.evidence.contra)
          .push_back(fmt::format("{} {} points {} {}{}{}", clue.from_plugin ? "Plugin" : "Rule", clue.source,
                                 clue.weight > 1 ? "to" : "away from", to_string(clue.cause),
                                 clue.reason.empty() ? "." : ": ", clue.reason));
    }
  }
  return std::move(scales.evidence);
}

std::string reason_for_test(const Judged& judged, const TestVerdict& test) {
  const TestGrounds& grounds = judged.grounds_of(test);
  if (grounds.marked) return fmt::format("it is marked as {}", to_string(test.cause));
  Scales scales(test.cause);
  weigh_record(grounds.facts, scales);
  weigh_same_code(grounds.facts, scales);
  return scales.evidence.pro.empty() ? "" : "it " + listed(scales.evidence.pro);
}

}  // namespace flakecast
