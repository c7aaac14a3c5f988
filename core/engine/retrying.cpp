#include "engine/retrying.hpp"

#include <algorithm>
#include <flakecast/conventions.hpp>
#include <flakecast/error.hpp>
#include <flakecast/queries.hpp>
#include <flakecast/text.hpp>

#include "model/translator.hpp"

namespace flakecast::engine {
namespace {

using FurtherTries = std::map<TestId, std::vector<runners::TestResult>>;
using PendingFlakes = std::map<TestId, advice::GateResult::Failure*>;

PendingFlakes flakes_to_retry(const Table& job, advice::GateResult& result) {
  PendingFlakes pending;
  for (const Array<Result> tries : failed_tests(job, job.record(0))) {
    const TestId test = tries.back().test;
    const auto failure = std::ranges::find(result.failures, job.test_title(test), &advice::GateResult::Failure::test);
    if (failure != result.failures.end() && failure->retries_allowed) pending[test] = &*failure;
  }
  return pending;
}

runners::RunResult run_again(runners::Suite& suite, std::chrono::seconds timeout, const Table& job,
                             const PendingFlakes& pending) try {
  runners::Selection selection;
  const auto select = [&](std::string_view test) {
    if (std::ranges::count(selection.tests, test) == 0) selection.tests.emplace_back(test);
  };
  for (const auto& [test, failure] : pending) {
    std::ranges::for_each(failure->retry_after, select);
    select(job.text(job.tests()[test].name));
  }
  return suite.run(selection, runners::Clock::now() + timeout);
} catch (const Error& error) {
  return {.fault = error.what()};
}

/// True if that settles it. `again` is null if the retry did not run the test.
bool take_retry(advice::GateResult::Failure& failure, const runners::TestResult* again, const std::string& fault) {
  if (!again) {
    failure.objection = fmt::format("the retry did not run it{}{}", fault.empty() ? "" : ": ", fault);
    return true;
  }
  ++failure.retries;
  if (again->outcome == outcome::fail) {
    failure.objection =
        fmt::format("it failed {} too",
                    failure.retries == 1 ? std::string("its retry") : fmt::format("all {} retries", failure.retries));
    return failure.retries >= failure.retries_allowed;
  }
  failure.objection = fault.empty() ? "" : "the retry went wrong: " + fault;
  if (fault.empty()) {
    failure.verdict = to_string(cause::flaky);
    failure.confidence = 1;
    failure.reason = fmt::format("it has flaked like this before, and passed on retry {} of {}", failure.retries,
                                 failure.retries_allowed);
  }
  return true;
}

TableBuilder with_further_tries(const Table& job, const FurtherTries& further) {
  TableBuilder whole;
  model::Translator translator(job, whole);
  const Record& original = job.record(0);
  const Array<TestId> roster = job.roster(original);
  const Array<float> durations = job.durations(original);
  std::vector<Result> results;
  const Array<TestId> order = job.run_order(original);
  for (const TestId test : order.empty() ? roster : order) {
    const TestId own = translator.test(test);
    const Array<Result> tries = job.tries(original, test);
    const auto place = std::ranges::lower_bound(roster, test) - roster.begin();
    if (tries.empty()) results.push_back({own, outcome::pass, 0, durations.empty() ? 0 : durations[place]});
    for (const Result& first : tries)
      results.push_back(
          {own, first.outcome, translator.name(first.message), first.duration_s, translator.name(first.location)});
    if (!further.contains(test)) continue;
    for (const runners::TestResult& again : further.at(test))
      results.push_back({own, again.outcome, whole.name(again.message), again.duration_s});
  }
  Record record = translator.fields(original);
  const auto has_passed = [&](Array<Result> tries) {
    return further.contains(tries.back().test) && further.at(tries.back().test).back().outcome == outcome::pass;
  };
  if (!further.empty() && job.text(original.step) != kOutsideTests &&
      std::ranges::all_of(failed_tests(job, original), has_passed))
    record.outcome = outcome::pass;
  order.empty() ? whole.add(record, results) : whole.add_in_order(record, results);
  return whole;
}

}  // namespace

TableBuilder retry_flakes(runners::Suite& suite, std::chrono::seconds timeout, const Table& job,
                          advice::GateResult& result) {
  FurtherTries further;
  for (PendingFlakes pending = flakes_to_retry(job, result); !pending.empty();) {
    const runners::RunResult run = run_again(suite, timeout, job, pending);
    std::erase_if(pending, [&](const auto& entry) {
      const Test& test = job.tests()[entry.first];
      const auto found = std::ranges::find_if(run.tests, [&](const runners::TestResult& ran) {
        return ran.name == job.text(test.name) && ran.variant == job.text(test.variant);
      });
      const runners::TestResult* again = found == run.tests.end() ? nullptr : &*found;
      if (again && run.fault.empty()) further[entry.first].push_back(*again);
      return take_retry(*entry.second, again, run.fault);
    });
  }
  std::ranges::stable_partition(result.failures, [](const auto& failure) { return !failure.objection.empty(); });
  return with_further_tries(job, further);
}

}  // namespace flakecast::engine
