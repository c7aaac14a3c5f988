#include "advice/run_explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <flakecast/text.hpp>
#include <set>

namespace flakecast::advice {
namespace {

using Answer = RunExplanation::Answer;

/// Below this a sentence says "probably".
constexpr double kSure = 0.8;

size_t gravity_of(const RedExplanation& red) {
  static constexpr std::array kOrder{cause::broken, cause::unknown,   cause::inherited,  cause::upload,    cause::infra,
                                     cause::flaky,  cause::cancelled, cause::superseded, cause::collateral};
  return std::ranges::find(kOrder, red.verdict->cause) - kOrder.begin();
}

bool is_outage(const RedExplanation& red) {
  return red.verdict->cause == cause::infra && red.finding && red.finding->kind == "runner_outage";
}

std::string some(size_t count, std::string_view one, std::string_view many) {
  return count == 1 ? std::string(one) : fmt::format("{} {}", with_commas(count), many);
}

/// What is behind some reds, counted in tests where they name any, and else in jobs.
class CauseCount {
 public:
  CauseCount(const History& history, std::span<const RedExplanation> reds) {
    std::set<std::pair<uint32_t, Cause>> counted_jobs;
    for (const RedExplanation& red : reds) {
      const Cause cause = red.verdict->cause;
      if (is_outage(red)) {
        outages_.insert(red.finding);
      } else if (red.verdict->tests.count == 0 || cause == cause::infra || cause >= cause::upload) {
        jobs_[cause] += counted_jobs.emplace(history.links(red.verdict->record).sequence, cause).second;
      } else {
        count_tests(history, *red.verdict);
      }
    }
  }

  std::string phrase() const {
    std::vector<std::string> parts;
    const auto add = [&](size_t count, std::string_view one, std::string_view many) {
      if (count) parts.push_back(some(count, one, many));
    };
    add(tests_[cause::broken].size(), "1 broken test", "broken tests");
    add(jobs_[cause::broken], "1 broken job", "broken jobs");
    add(tests_[cause::unknown].size(), "1 test that failed for an unknown cause",
        "tests that failed for an unknown cause");
    add(jobs_[cause::unknown], "1 job that failed for an unknown cause", "jobs that failed for an unknown cause");
    add(tests_[cause::inherited].size(), "1 test that was already broken", "tests that were already broken");
    add(jobs_[cause::inherited], "1 job that was already broken", "jobs that were already broken");
    add(tests_[cause::flaky].size(), "1 flaky test", "flaky tests");
    add(jobs_[cause::flaky], "1 flaky job", "flaky jobs");
    add(jobs_[cause::upload], "a failed upload", "failed uploads");
    add(outages_.size(), "an outage", "outages");
    add(jobs_[cause::infra], "a fault of a runner or a service", "faults of runners or services");
    if (parts.empty()) {
      add(jobs_[cause::superseded], "1 job that a newer run replaced", "jobs that a newer run replaced");
      add(jobs_[cause::cancelled], "1 cancelled job", "cancelled jobs");
      add(jobs_[cause::collateral], "1 job that followed another", "jobs that followed others");
    }
    return listed(parts, parts.size());
  }

 private:
  void count_tests(const History& history, const Verdict& job) {
    bool shows_cause = false;
    for (const TestVerdict& test : history.tests_of(job)) {
      const Cause cause = test.cause == cause::infra || test.cause == cause::unknown ? job.cause : test.cause;
      tests_[cause].insert(history.tests()[test.test].name);
      shows_cause |= cause == job.cause;
    }
    jobs_[job.cause] += !shows_cause;
  }

  std::array<std::set<Name>, kCauseNames.size()> tests_{};
  std::array<size_t, kCauseNames.size()> jobs_{};
  std::set<const model::ReportedFinding*> outages_;
};

/// Reds that share a lasting cause pass or fail together; the others each have their own luck.
double forecast_for(std::span<const RedExplanation> reds) {
  std::map<std::pair<Cause, const void*>, double> shared;
  for (const RedExplanation& red : reds) {
    const Cause cause = red.verdict->cause;
    const bool has_own_luck = cause == cause::flaky || cause == cause::unknown || cause == cause::infra;
    const void* group = is_outage(red) ? static_cast<const void*>(red.finding) : has_own_luck ? &red : nullptr;
    double& chance = shared.try_emplace({cause, group}, 1).first->second;
    chance = std::min(chance, red.verdict->p_retry_pass);
  }
  double all = 1;
  double followers = 1;  // whose forecasts take in the jobs that they follow
  for (const auto& [group, chance] : shared) (group.first == cause::collateral ? followers : all) *= chance;
  return std::min(all, followers);
}

std::string odds_phrase(double chance) {
  constexpr double kHardly = 0.05;
  return chance < kHardly ? "a re-run will hardly help"
                          : "a re-run passes " + times_in_ten(std::min(chance, 1 - 2 * kHardly));
}

bool is_stop(Cause of) { return of == cause::cancelled || of == cause::superseded; }

bool is_unfinished(const Record& record) {
  return record.outcome == outcome::queued || record.outcome == outcome::running;
}

/// The answer, and the words that open the sentence.
std::pair<Answer, std::string_view> answer_for(const History& history, std::span<const RedExplanation> reds) {
  const Verdict& gravest = *reds.front().verdict;
  const Place place = history.revision_of(gravest.record).place;
  const bool on_change = place == place::change || place == place::queue;
  if (gravest.cause == cause::broken) {
    const bool sure = gravest.confidence >= kSure;
    if (place == place::trunk)
      return {Answer::trunk_broken, sure ? "The branch is broken" : "The branch is probably broken"};
    if (!on_change) return {Answer::yours, sure ? "A real failure" : "Probably a real failure"};
    return {Answer::yours, sure ? "Your change" : "Probably your change"};
  }
  if (gravest.cause == cause::unknown || gravest.cause == cause::collateral) return {Answer::unclear, "Cannot tell"};
  if (is_stop(gravest.cause)) return {Answer::stopped, "Stopped, not failed"};
  const bool sure = std::ranges::all_of(reds, [&](const RedExplanation& red) {
    const Weights& weights = red.verdict->weights;
    return 1 - weights.change - (on_change ? 0 : weights.trunk) >= kSure;
  });
  if (!on_change) return {Answer::not_yours, sure ? "Not the code" : "Probably not the code"};
  return {Answer::not_yours, sure ? "Not your change" : "Probably not your change"};
}

void write_headline(const History& history, RunExplanation& explanation) {
  const std::string waiting = fmt::format("{} yet to finish", counted(explanation.unfinished, "job has", "jobs have"));
  if (explanation.reds.empty()) {
    explanation.answer = explanation.unfinished ? Answer::running : Answer::green;
    explanation.headline =
        explanation.unfinished ? fmt::format("Nothing is red so far: {}.", waiting)
        : explanation.rerun.empty()
            ? fmt::format("Green: {}, and none is red.", counted(explanation.jobs, "job"))
            : fmt::format("Green after a re-run, which got past {}.", CauseCount(history, explanation.rerun).phrase());
    return;
  }
  const auto [answer, opening] = answer_for(history, explanation.reds);
  explanation.answer = answer;
  explanation.p_retry_pass = forecast_for(explanation.reds);
  explanation.headline = fmt::format("{}: {}", opening, CauseCount(history, explanation.reds).phrase());
  const bool is_superseded = std::ranges::any_of(
      explanation.reds, [](const RedExplanation& red) { return red.verdict->cause == cause::superseded; });
  if (answer != Answer::stopped)
    explanation.headline +=
        "; " + (is_superseded ? "a newer run has replaced this one" : odds_phrase(*explanation.p_retry_pass));
  explanation.headline += explanation.unfinished ? fmt::format(" ({}).", waiting) : ".";
}

}  // namespace

std::string_view answer_name(Answer answer) {
  static constexpr auto kWords =
      std::to_array<std::string_view>({"green", "running", "yours", "trunk_broken", "unclear", "not_yours", "stopped"});
  return kWords[static_cast<size_t>(answer)];
}

RunExplanation explain_runs(const analysis::Analysis& analysis, std::vector<uint32_t> runs) {
  const History& history = analysis.history();
  RunExplanation explanation{std::move(runs)};
  for (const uint32_t run : explanation.runs) {
    for (const RecordId id : history.records_of(history.runs()[run])) {
      const bool stands = !is_replaced(history, id);
      explanation.jobs += stands;
      explanation.unfinished += stands && is_unfinished(history.record(id));
      if (const Verdict* verdict = history.verdict_of(id))
        (stands ? explanation.reds : explanation.rerun)
            .push_back({verdict, analysis.finding_of(id), evidence_for(analysis, *verdict)});
    }
  }
  for (std::vector<RedExplanation>* reds : {&explanation.reds, &explanation.rerun}) {
    std::ranges::stable_sort(
        *reds, {}, [](const RedExplanation& red) { return std::pair(gravity_of(red), -red.verdict->confidence); });
  }
  write_headline(history, explanation);
  return explanation;
}

std::string_view state_of_run(const History& history, uint32_t run) {
  bool stopped = false;
  bool followed = false;
  bool running = false;
  for (const RecordId id : history.records_of(history.runs()[run])) {
    if (is_replaced(history, id)) continue;
    running |= is_unfinished(history.record(id));
    const Verdict* verdict = history.verdict_of(id);
    if (!verdict) continue;
    if (!is_stop(verdict->cause) && verdict->cause != cause::collateral) return "red";
    (is_stop(verdict->cause) ? stopped : followed) = true;
  }
  if (stopped || followed) return stopped ? "stopped" : "red";
  return running ? "running" : "green";
}

std::vector<uint32_t> latest_runs(const History& history, std::span<const uint32_t> runs) {
  std::vector<uint32_t> newest_first(runs.begin(), runs.end());
  std::ranges::sort(newest_first, std::greater(),
                    [&](uint32_t run) { return std::pair(history.runs()[run].created_at, run); });
  const Name commit = last_record(history, newest_first.front()).commit;
  std::set<Name> workflows;
  std::erase_if(newest_first, [&](uint32_t run) {
    const Record& record = last_record(history, run);
    return (commit && record.commit && record.commit != commit) || !workflows.insert(record.workflow).second;
  });
  return newest_first;
}

}  // namespace flakecast::advice
