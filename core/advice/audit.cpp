#include "advice/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <flakecast/text.hpp>

#include "history/outcomes.hpp"

namespace flakecast::advice {
namespace {

constexpr size_t kBands = 10;

/// The share of pairs of a pass and a failure in which the pass had the higher forecast. `outcomes` ascend.
double area_under_curve(std::span<const std::pair<double, bool>> outcomes, double passed) {
  double failures_below = 0;
  double wins = 0;
  for (auto first = outcomes.begin(); first != outcomes.end();) {
    const auto end = std::ranges::upper_bound(outcomes, std::pair(first->first, true));
    const double passes = std::count_if(first, end, [](const auto& outcome) { return outcome.second; });
    const double failures = (end - first) - passes;
    wins += passes * (failures_below + failures / 2);
    failures_below += failures;
    first = end;
  }
  return wins / (passed * failures_below);
}

/// Whether the red was the fault of its code. Nothing if that was never settled.
std::optional<bool> was_own_fault(const analysis::Analysis& hindsight, RecordId id,
                                  const history::LaterResults& later) {
  const Verdict& verdict = *hindsight.history().verdict_of(id);
  if (hindsight.verdicts().basis_of(verdict).marked) return verdict.cause == cause::broken;
  const history::Settled settled = history::settle(hindsight.history(), id, later);
  if (settled == history::Settled::open) return std::nullopt;
  return settled != history::Settled::cleared;
}

bool is_excuse(Cause cause) { return is_cause_of_failure(cause) && cause != cause::broken; }

void follow_up(const AuditedJob& job, ExcuseScore& score) {
  ++score.excused;
  if (job.own_fault.value_or(false)) {
    score.real.push_back({job.record, job.said});
  } else {
    ++(job.own_fault || job.passed_on_same_code ? score.borne_out : score.untested);
  }
}

void score_verdict(const AuditedJob& job, bool own_fault, VerdictScore& score) {
  ++(own_fault ? score.own_faults : score.cleared);
  if (!is_cause_of_failure(job.said)) {
    ++score.silent;
    return;
  }
  const bool is_wrong = (job.said == cause::broken) != own_fault;
  (own_fault ? score.excused : score.blamed) += is_wrong;
  score.sure += job.confidence >= VerdictScore::kSure;
  score.sure_wrong += job.confidence >= VerdictScore::kSure && is_wrong;
}

/// Those that most of the failed jobs lack, in the order in which they help.
std::vector<MissingData> find_missing_data(std::span<const AuditedJob> jobs) {
  std::vector<MissingData> kinds{
      {"tests", 0,
       "Give flakecast the test reports: a test's own history tells a flake from a real fault far better than a "
       "job's."},
      {"messages", 0, "Give it the failed jobs' logs or messages, so that it learns which failures pass on a re-run."},
      {"commits", 0, "Record each job's commit, so that it sees when the same code passes."},
      {"runners", 0, "Record each job's runner and pool, without which it can find no outage and no bad machine."},
      {"durations", 0, "Record when each job started, since how far it got tells one kind of failure from another."}};
  uint32_t failed = 0;
  for (const AuditedJob& job : jobs) {
    if (job.said == cause::collateral) continue;
    ++failed;
    for (size_t kind = 0; kind < kinds.size(); ++kind) kinds[kind].failed_jobs += job.lacks.at(kind);
  }
  std::erase_if(kinds, [&](const MissingData& kind) { return 2 * kind.failed_jobs <= failed; });
  return kinds;
}

}  // namespace

std::string Audit::answer() const {
  // The most that may be wrong, of the sure verdicts and of either side; and the most that may go unanswered.
  constexpr double kSureWrong = 0.12;
  constexpr double kWrong = 0.25;
  constexpr double kSilent = 0.25;
  const VerdictScore& v = verdicts;
  if (!v.is_enough()) {
    return fmt::format(
        "It is too early to say whether flakecast can be trusted here: later results have settled {} of the {} that it "
        "takes.",
        counted(v.settled(), "failure"), VerdictScore::kLeastSettled);
  }
  const std::string sure = v.sure ? fmt::format("{} of the {} that it was sure of proved wrong",
                                                with_commas(v.sure_wrong), counted(v.sure, "verdict"))
                                  : "it was never sure";
  const std::string_view opening =
      v.sure_wrong > kSureWrong * v.sure ? "No, do not act on flakecast's verdicts here without a look"
      : v.blamed > kWrong * v.cleared || v.excused > kWrong * v.own_faults || v.silent > kSilent * v.settled()
          ? (v.sure ? "Trust flakecast here only when it is sure" : "Take flakecast's verdicts here as hints")
          : "Yes, flakecast can be trusted here";
  return fmt::format("{}: {}, and it could not tell for {} of {}.", opening, sure,
                     percent(static_cast<double>(v.silent) / v.settled()), counted(v.settled(), "settled failure"));
}

ForecastScore score_forecasts(std::vector<std::pair<double, bool>> outcomes) {
  ForecastScore score{static_cast<uint32_t>(outcomes.size())};
  for (const auto& outcome : outcomes) score.passed += outcome.second;
  if (!score.is_enough()) return score;
  std::ranges::sort(outcomes);
  score.auc = area_under_curve(outcomes, score.passed);
  for (const auto& [forecast, passed] : outcomes) {
    score.brier += (forecast - passed) * (forecast - passed) / score.reruns;
    const double index = std::min<size_t>(forecast * kBands, kBands - 1);
    if (score.bands.empty() || score.bands.back().low < index / kBands)
      score.bands.push_back({index / kBands, (index + 1) / kBands});
    ForecastScore::Band& band = score.bands.back();
    ++band.reruns;
    band.forecast += (forecast - band.forecast) / band.reruns;
    band.passed += (passed - band.passed) / band.reruns;
  }
  return score;
}

Audit audit_of(std::vector<AuditedJob> jobs) {
  Audit result{static_cast<uint32_t>(jobs.size())};
  std::vector<std::pair<double, bool>> outcomes;
  std::vector<std::pair<double, bool>> faults;
  for (const AuditedJob& job : jobs) {
    if (job.rerun_passed) outcomes.emplace_back(job.p_retry_pass, *job.rerun_passed);
    // A summary job or a failed upload makes no claim on whose fault it is.
    if (job.own_fault && (is_cause_of_failure(job.said) || job.said == cause::unknown)) {
      score_verdict(job, *job.own_fault, result.verdicts);
      faults.emplace_back(job.p_own_fault, *job.own_fault);
    }
    if (is_excuse(job.said)) follow_up(job, result.by_verdict);
    if (job.passed_gate) follow_up(job, result.by_gate);
  }
  result.forecasts = score_forecasts(std::move(outcomes));
  if (const ForecastScore score = score_forecasts(std::move(faults)); score.is_enough())
    result.verdicts.own_fault_auc = score.auc;
  result.missing = find_missing_data(jobs);
  result.jobs = std::move(jobs);
  return result;
}

Audit audit(const analysis::Analysis& blind, const analysis::Analysis& hindsight, const config::GatePolicy& policy) {
  const Excuses gate(blind, policy);
  const History& history = hindsight.history();
  const std::vector<history::LaterResults> later = history::find_later_results(history);
  std::vector<AuditedJob> jobs;
  for (const Verdict& said : blind.history().verdicts()) {
    const RecordId id = said.record;
    const Record& record = history.record(id);
    if (record.outcome != outcome::fail) continue;
    jobs.push_back({.record = id,
                    .said = said.cause,
                    .confidence = said.confidence,
                    .p_retry_pass = said.p_retry_pass,
                    .p_own_fault = said.p_own_fault,
                    .passed_gate = gate.excuses(said),
                    .lacks = {said.tests.count == 0, said.text.line.size == 0, !record.commit && !record.tree,
                              !record.runner && !record.pool, duration_of(record) <= 0},
                    .rerun_passed = rerun_passed(history, id),
                    .own_fault = was_own_fault(hindsight, id, later[history.links(id).verdict]),
                    .passed_on_same_code = passed_on_same_code(history, id)});
  }
  return audit_of(std::move(jobs));
}

}  // namespace flakecast::advice
