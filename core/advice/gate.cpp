#include "advice/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <flakecast/conditions.hpp>
#include <flakecast/conventions.hpp>
#include <flakecast/record_marks.hpp>
#include <flakecast/text.hpp>
#include <flakecast/timelines.hpp>
#include <ranges>
#include <unordered_set>

#include "advice/evidence.hpp"
#include "model/translator.hpp"

namespace flakecast::advice {
namespace {

/// With nothing to excuse, only a loss that a change would hardly make on purpose refuses a job.
constexpr double kLeastTestsWhenGreen = 0.5;

/// The chance that a true flake may have of failing all its retries.
constexpr double kRiskOfRefusingFlake = 0.01;

bool is_refused(const GateResult::Failure& failure) { return !failure.objection.empty(); }

/// Where the host numbers attempts, the number depends on the table.
bool is_same_try(const Table& table, const Record& candidate, const Table& from, const Record& wanted) {
  if (table.text(candidate.run_id) != from.text(wanted.run_id)) return false;
  return has_mark(from, wanted, mark::retried_as_new_job) && table.text(candidate.job) == from.text(wanted.job)
             ? table.text(candidate.job_id) == from.text(wanted.job_id)
             : candidate.attempt == wanted.attempt;
}

/// Where a record of another table is in this one; kNone if it is not there.
RecordId find_copy(const Table& table, const Table& from, const Record& record) {
  const auto same = [&](const Record& other, Name Record::* field) {
    return table.text(other.*field) == from.text(record.*field);
  };
  for (RecordId id = table.records().size(); id-- > 0;) {
    const Record& other = table.record(id);
    if (is_same_try(table, other, from, record) && same(other, &Record::job) && same(other, &Record::repo) &&
        (!record.job_id || same(other, &Record::job_id)))
      return id;
  }
  return kNone;
}

std::vector<const Record*> candidates_for(const Table& job, const Table& past) {
  const Record& own = job.record(0);
  std::vector<const Record*> candidates;
  for (const Record& record : std::views::reverse(past.records())) {
    if (!is_same_try(past, record, job, own) &&
        (!own.repo || !record.repo || past.text(record.repo) == job.text(own.repo)))
      candidates.push_back(&record);
  }
  return candidates;
}

const Record* with_most_tests_of(const Table& job, const Table& past, std::span<const Record* const> candidates) {
  std::unordered_set<Name> names;
  for (const Test& test : job.tests()) names.insert(past.find_name(job.text(test.name)));
  std::unordered_set<uint32_t> rosters_seen;
  const Record* best = nullptr;
  ptrdiff_t most = 0;
  for (const Record* record : candidates) {
    if (!rosters_seen.insert(record->roster).second) continue;
    const auto shared =
        std::ranges::count_if(past.roster(*record), [&](TestId id) { return names.contains(past.tests()[id].name); });
    if (shared > most) std::tie(best, most) = std::pair(record, shared);
  }
  return best;
}

/// From the top of the interval of its rate on other changes: in this job, or in all if that is higher.
uint32_t retries_for(const TestTimelines& timelines, const History& history, RecordId id, TestId test, uint32_t most) {
  stats::Beta anywhere;
  stats::Beta here;
  for (const Trial& trial : timelines.trials(test_key(history, id, test))) {
    if (trial.cause == cause::inherited || history.revision_of(trial.record).change == history.revision_of(id).change)
      continue;
    anywhere = anywhere.after(trial.failed, !trial.failed);
    if (trial.job == history.job_run_of(id).job) here = here.after(trial.failed, !trial.failed);
  }
  const double rate = (here.failures > 1 && here.mean() > anywhere.mean() ? here : anywhere).interval().high;
  return static_cast<uint32_t>(std::min<double>(most, std::ceil(std::log(kRiskOfRefusingFlake) / std::log(rate))));
}

/// `most_retries` is 0 if none will be made.
std::vector<GateResult::Failure> failures_of(const Table& job, const analysis::Analysis& analysis,
                                             const Verdict* verdict, const Excuses& excuses, uint32_t most_retries) {
  const History& history = analysis.history();
  std::optional<TestTimelines> timelines;
  std::unordered_map<std::string, const TestVerdict*> verdicts;
  for (const TestVerdict& test : verdict ? history.tests_of(*verdict) : Array<TestVerdict>())
    verdicts[history.test_title(test.test)] = &test;
  std::vector<GateResult::Failure> failures;
  for (const Array<Result> tries : failed_tests(job, job.record(0))) {
    GateResult::Failure& failure = failures.emplace_back();
    failure.test = job.test_title(tries.back().test);
    failure.file = job.text(job.tests()[tries.back().test].file);
    const TestVerdict* test = verdicts[failure.test];
    failure.verdict = to_string(test ? test->cause : cause::unknown);
    failure.objection = test ? excuses.objection(*verdict, *test) : "the store has another result for this very job";
    if (!test) continue;
    failure.confidence = test->confidence;
    failure.line = from_abi(test->text.line);
    failure.reason = reason_for_test(analysis, *test);
    if (!most_retries || !excuses.needs_retry(*verdict, *test)) continue;
    if (!timelines) timelines.emplace(history);
    failure.retries_allowed = retries_for(*timelines, history, verdict->record, test->test, most_retries);
    const TestKey key = test_key(history, verdict->record, test->test);
    const FailingConditions conditions(history, key, timelines->trials(key));
    for (const FlakeCause& cause : conditions.causes()) {
      if (cause.kind == "missing_setup") failure.retry_after = cause.values;
    }
    failure.objection = "it has not passed on this code";
  }
  std::ranges::stable_partition(failures, is_refused);
  return failures;
}

}  // namespace

bool GateResult::passes() const { return objections.empty() && std::ranges::none_of(failures, is_refused); }

std::string GateResult::headline() const {
  if (const auto refused = std::ranges::count_if(failures, is_refused)) {
    return fmt::format(
        "Refused: {}{} not excused.", counted(refused, "failure", "failures"),
        fmt::format("{} {}", refused < std::ssize(failures) ? fmt::format(" of {}", failures.size()) : "",
                    refused == 1 ? "is" : "are"));
  }
  if (!objections.empty()) return fmt::format("Refused: {}.", objections.front());
  if (failures.empty()) return fmt::format("Passed: {} ran, and none failed.", counted(tests, "test"));
  return fmt::format("Passed: {} of {} failed, and {} excused.", with_commas(failures.size()), counted(tests, "test"),
                     failures.size() == 1 ? "it is" : "all are");
}

const Record* most_similar_job(const Table& job, const Table& past) {
  const Record& own = job.record(0);
  const std::vector<const Record*> candidates = candidates_for(job, past);
  const auto same_name = std::ranges::find_if(candidates, [&](const Record* record) {
    return past.text(record->job) == job.text(own.job) &&
           (!own.workflow || !record->workflow || past.text(record->workflow) == job.text(own.workflow));
  });
  return same_name != candidates.end() ? *same_name : with_most_tests_of(job, past, candidates);
}

TableBuilder with_labels_of(const Table& job, const Table& past, const Record* similar_job) {
  TableBuilder placed;
  model::Translator own(job, placed);
  Record record = own.fields(job.record(0));
  if (similar_job) {
    const Record similar = model::Translator(past, placed).fields(*similar_job);
    record.repo = similar.repo;
    if (!record.component) record.component = similar.component;
    if (record.job == similar.job) {
      record.workflow = similar.workflow;
      if (!record.labels) record.labels = similar.labels;
      if (!record.pool) record.pool = similar.pool;
    }
  }
  own.add(record, job.record(0));
  return placed;
}

GateResult decide_gate(const Table& job, const Table& past, const Record* similar_job,
                       const analysis::Analysis& analysis, const config::GatePolicy& policy, Retries retries) {
  const History& history = analysis.history();
  const Excuses excuses(analysis, policy);
  const RecordId id = find_copy(history, job, job.record(0));
  const Verdict* verdict = history.verdict_of(id);
  const TestCount ran = count_tests_run(job, job.record(0));
  GateResult result{ran.results,
                    failures_of(job, analysis, verdict, excuses, retries == Retries::follow ? policy.most_retries : 0)};
  const auto object = [&](std::string objection) {
    if (!objection.empty()) result.objections.push_back(std::move(objection));
  };

  std::optional<TestCount> usual;
  if (similar_job) usual = excuses.usual_tests(history.links(find_copy(history, past, *similar_job)).series, id);
  const Record& own = job.record(0);
  const bool failed_outside_tests = is_red(own) && job.text(own.step) == kOutsideTests;
  if (failed_outside_tests)
    object(fmt::format("the run failed outside its tests: {}", split(job.text(own.message), '\n').front()));
  if (result.tests == 0) object("the reports list no test that ran");
  object(
      objection_to_count(ran, usual, std::min(policy.least_tests, result.failures.empty() ? kLeastTestsWhenGreen : 1)));
  if (result.failures.empty() && is_red(own) && !failed_outside_tests)
    object("the tests ended in failure, but no test failed");
  if (!result.failures.empty() && result.passes()) object(excuses.objection_to_job(*verdict));
  if (result.objections.empty() && std::ranges::any_of(result.failures, &GateResult::Failure::retries_allowed))
    object(excuses.objection_to_results(*verdict));

  if (!similar_job) {
    const std::string lack = "the store has no history of this job or its tests";
    (result.passes() ? result.remarks : result.objections).push_back(lack);
  } else if (past.text(similar_job->job) != job.text(job.record(0).job)) {
    result.remarks.push_back(fmt::format(R"(the store has no job "{}", so it was compared with "{}"; --job names it)",
                                         job.text(job.record(0).job), past.job_title(*similar_job)));
  }
  return result;
}

GateResult decide_without_history(const Table& job, const std::string& reason) {
  GateResult result{count_tests_run(job, job.record(0)).results};
  if (result.tests && job.record(0).outcome == outcome::pass && failed_tests(job, job.record(0)).empty()) {
    result.remarks.push_back(fmt::format("the number of tests was not checked, since {}", reason));
  } else {
    result.objections.push_back(fmt::format("only a green report can pass, since {}", reason));
  }
  return result;
}

}  // namespace flakecast::advice
