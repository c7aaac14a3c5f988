#include "advice/excuses.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <ranges>
#include <set>
#include <utility>

#include "verdict/index/signatures.hpp"

namespace flakecast::advice {
namespace {

constexpr size_t kRunsForUsualCount = 9;
/// How far back in a series to look for them.
constexpr ptrdiff_t kFurthestRun = 200;
/// A failure is inherited only from one that is no older than this.
constexpr Time kOldestInheritedFailure = 7 * kDay;

std::string doubt_about(Cause cause, double confidence, const config::GatePolicy& policy) {
  if (cause == cause::unknown) return "the history is too thin to excuse it";
  if (!policy.excuse.contains(cause)) return fmt::format("the verdict {} is no excuse", to_string(cause));
  if (confidence >= policy.confidence) return {};
  return fmt::format("it is only {:.0f}% sure to be {}, and an excuse needs {:.0f}%", std::floor(100 * confidence),
                     to_string(cause), 100 * policy.confidence);
}

std::vector<std::string> numbers_in(std::string_view line) {
  static const RE2 number(R"((\d+))");
  std::vector<std::string> numbers;
  re2::StringPiece rest(line);
  for (std::string found; RE2::FindAndConsume(&rest, number, &found);) numbers.push_back(found);
  return numbers;
}

/// True if the line has another number at a place where the earlier lines, two at least, all have the same one.
bool changes_a_constant(std::string_view line, std::span<const std::string_view> earlier) {
  const std::vector<std::string> own = numbers_in(line);
  std::vector<std::vector<std::string>> others;
  for (const std::string_view other : earlier) {
    if (others.emplace_back(numbers_in(other)).size() != own.size()) return false;
  }
  return others.size() >= 2 && std::ranges::any_of(std::views::iota(size_t{0}, own.size()), [&](size_t place) {
           const auto is_as_first = [&](const auto& other) { return other[place] == others.front()[place]; };
           return !is_as_first(own) && std::ranges::all_of(others, is_as_first);
         });
}

bool tries_fail_differently(const Table& table, Array<Result> tries) {
  std::set<std::string> openings;
  for (const Result& attempt : tries) {
    const std::string_view message = table.text(attempt.message);
    if (attempt.outcome == outcome::fail && attempt.message)
      openings.insert(verdict::index::mask_line(split(message, '\n').front()));
  }
  return openings.size() > 1;
}

}  // namespace

TestCount count_tests_run(const Table& table, const Record& record) {
  TestCount count;
  for (Name last = 0; const TestId test : table.roster(record)) {
    const Array<Result> tries = record.results.count ? table.tries(record, test) : Array<Result>();
    if (!tries.empty() && tries.back().outcome == outcome::skipped) continue;
    ++count.results;
    count.names += std::exchange(last, table.tests()[test].name) != table.tests()[test].name;
  }
  return count;
}

std::string objection_to_count(TestCount ran, std::optional<TestCount> usual, double share) {
  for (const auto kind : {&TestCount::names, &TestCount::results}) {
    if (usual && ran.*kind < share * (*usual).*kind)
      return fmt::format("{} ran, where {} usually do", counted(ran.*kind, "test"), with_commas((*usual).*kind));
  }
  return {};
}

Excuses::Excuses(const analysis::Analysis& analysis, config::GatePolicy policy)
    : analysis_(analysis), policy_(std::move(policy)) {
  const History& history = analysis_.history();
  for (const Verdict& job : history.verdicts()) {
    for (const TestVerdict& test : history.tests_of(job))
      failures_[key_of(job.record, test.test)].push_back({job.record, test.text});
  }
  for (RecordId id = 0; id < history.records().size(); ++id) {
    for (const Result& attempt : history.results(history.record(id))) {
      if (attempt.outcome == outcome::fail) failed_tries_[key_of(id, attempt.test)].push_back(id);
    }
  }
  find_first_runs();
}

void Excuses::find_first_runs() {
  const History& history = analysis_.history();
  // True if the record is the first, or the first on another change.
  const auto note = [&](auto& first_runs, const auto& key, RecordId id) {
    const auto [entry, is_new] = first_runs.try_emplace(key, FirstRuns{id});
    FirstRuns& runs = entry->second;
    if (runs.elsewhere == kNone && change_of(runs.first) != change_of(id)) runs.elsewhere = id;
    return is_new || runs.elsewhere == id;
  };
  std::map<std::pair<Name, uint32_t>, FirstRuns> rosters;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    const Record& record = history.record(id);
    if (const Verdict* job = history.verdict_of(id)) {
      for (const TestVerdict& test : history.tests_of(*job)) note(first_runs_, key_of(id, test.test), id);
    }
    if (!note(rosters, std::pair(record.repo, record.roster), id)) continue;
    for (const TestId test : history.roster(record)) {
      if (const TestInRepo key = key_of(id, test); failures_.contains(key)) note(first_runs_, key, id);
    }
  }
}

bool Excuses::is_known(RecordId id, TestId test) const {
  const FirstRuns& runs = first_runs_.at(key_of(id, test));
  return change_of(runs.first) != change_of(id) || runs.elsewhere < id;
}

std::vector<Excuses::Failure> Excuses::alike_elsewhere(RecordId id, const TestVerdict& test) const {
  constexpr size_t kEnough = 12;
  const std::vector<Failure>& all = failures_.at(key_of(id, test.test));
  std::vector<Failure> alike;
  auto failure = std::make_reverse_iterator(std::ranges::lower_bound(all, id, {}, &Failure::record));
  for (; failure != all.rend() && alike.size() < kEnough; ++failure) {
    if (change_of(failure->record) != change_of(id) &&
        from_abi(failure->text.signature) == from_abi(test.text.signature))
      alike.push_back(*failure);
  }
  return alike;
}

/// What a signature hides: a number that never varied, or an earlier try with other words.
bool Excuses::fails_in_a_new_way(RecordId id, const TestVerdict& test) const {
  std::vector<std::string_view> lines;
  for (const Failure& failure : alike_elsewhere(id, test)) lines.push_back(from_abi(failure.text.line));
  const History& history = analysis_.history();
  return changes_a_constant(from_abi(test.text.line), lines) ||
         tries_fail_differently(history, history.tries(history.record(id), test.test));
}

/// Tries inside one job are left to the verdict, which knows how often this test's fail together.
bool Excuses::fails_again_on_change(RecordId id, const TestVerdict& test) const {
  const History& history = analysis_.history();
  const auto was_inherited = [&](RecordId earlier) {
    const Verdict* job = history.verdict_of(earlier);
    return job && std::ranges::any_of(history.tests_of(*job), [&](const TestVerdict& other) {
             return other.cause == cause::inherited && key_of(earlier, other.test) == key_of(id, test.test);
           });
  };
  return analysis_.verdicts().basis_of(test).counts.retries_passed == 0 &&
         std::ranges::any_of(failed_tries_.at(key_of(id, test.test)), [&](RecordId earlier) {
           return earlier < id && change_of(earlier) == change_of(id) && !was_inherited(earlier);
         });
}

/// Two tests of one name look like a retry, and in a red job nothing shows that they were not.
std::string Excuses::objection_to_retries(RecordId id) const {
  const History& history = analysis_.history();
  std::string objection;
  for (const Array<Result> tries : recovered_tests(history, history.record(id))) {
    const TestId test = tries.back().test;
    if (failed_tries_.at(key_of(id, test)).front() == id)
      objection =
          fmt::format("{} failed for the first time, and may not be what then passed", history.test_title(test));
  }
  return objection;
}

bool Excuses::has_plugins_clue(RecordId id, const TestVerdict& test) const {
  const auto given = analysis_.clues.find(id);
  const auto has_one_about = [&](TestId subject) {
    return std::ranges::any_of(model::clues_about(given->second, subject), [&](const model::GivenClue& clue) {
      return clue.from_plugin && clue.cause == test.cause && clue.weight > 1;
    });
  };
  return given != analysis_.clues.end() && policy_.excuse.contains(test.cause) &&
         (has_one_about(kNone) || has_one_about(test.test));
}

std::optional<TestCount> Excuses::usual_tests(uint32_t series, RecordId before) const {
  const History& history = analysis_.history();
  const Array<RecordId> records = history.records_of(history.series()[series]);
  const auto end = std::ranges::lower_bound(records, before);
  std::vector<RecordId> passing;
  std::vector<RecordId> failing;
  for (auto id = end; id != records.begin() && end - id < kFurthestRun && passing.size() < kRunsForUsualCount;) {
    const Record& record = history.record(*--id);
    if (record.roster) (record.outcome == outcome::pass ? passing : failing).push_back(*id);
  }
  std::vector<TestCount> counts;
  // Some sources fetch the reports of red jobs only.
  for (const RecordId id : passing.empty() ? failing : passing) {
    if (!counts_.contains(id)) counts_[id] = count_tests_run(history, history.record(id));
    counts.push_back(counts_[id]);
  }
  std::ranges::sort(counts, {}, &TestCount::results);
  return counts.empty() ? std::nullopt : std::optional(counts[counts.size() / 2]);
}

std::string Excuses::objection(const Verdict& job, const TestVerdict& test) const {
  constexpr const char* kNewWay = "it is flaky, but fails in a new way";
  const auto& [counts, marked, marked_in_run] = analysis_.verdicts().basis_of(test);
  const bool is_unlike_its_flakes = counts.has_flaked && !counts.known_message;
  constexpr const char* kAgain = "it has failed on this change before, and has not passed on this code";
  if (marked) {
    if (!policy_.excuse.contains(test.cause)) return fmt::format("it is marked as {}", to_string(test.cause));
    if (test.cause != cause::flaky || marked_in_run) return "";
    return is_unlike_its_flakes ? kNewWay : fails_again_on_change(job.record, test) ? kAgain : "";
  }
  if (!is_known(job.record, test.test)) return "the test is unknown: it has run on no other change";
  const bool may_be_flake = test.cause == cause::flaky || (counts.new_message && test.cause != cause::inherited);
  if (may_be_flake && (is_unlike_its_flakes || fails_in_a_new_way(job.record, test))) return kNewWay;
  if (test.cause == cause::flaky && fails_again_on_change(job.record, test)) return kAgain;
  if (has_plugins_clue(job.record, test))
    return policy_.trust_plugins ? doubt_about(test.cause, test.confidence, policy_) : "a plugin's clue is no excuse";
  if (may_be_flake && !counts.known_message) return "it has no record of flaking like this";
  if (test.cause == cause::inherited && !has_just_failed_so(job.record, test))
    return "no other change has lately failed it in these words";
  return doubt_about(test.cause, test.confidence, policy_);
}

bool Excuses::needs_retry(const Verdict& job, const TestVerdict& test) const {
  const auto& [counts, marked, marked_in_run] = analysis_.verdicts().basis_of(test);
  if (objection(job, test).empty()) return test.cause == cause::flaky && !marked_in_run;
  if (marked)
    return test.cause == cause::flaky && policy_.excuse.contains(cause::flaky) &&
           (counts.known_message || !counts.has_flaked);
  // However unsure the verdict is. Any other failure may pass alone only because another test has no part in the retry.
  return policy_.excuse.contains(cause::flaky) && counts.known_message && is_known(job.record, test.test) &&
         !fails_in_a_new_way(job.record, test);
}

bool Excuses::has_just_failed_so(RecordId id, const TestVerdict& test) const {
  const History& history = analysis_.history();
  const std::vector<Failure> alike = alike_elsewhere(id, test);
  return !alike.empty() && !fails_in_a_new_way(id, test) &&
         time_of(history.record(id)) - time_of(history.record(alike.front().record)) <= kOldestInheritedFailure;
}

std::string Excuses::objection_to_results(const Verdict& job) const {
  const History& history = analysis_.history();
  if (job.tests.count == 0) return "the job failed, but no test did";
  std::string objection =
      objection_to_count(count_tests_run(history, history.record(job.record)),
                         usual_tests(history.links(job.record).series, job.record), policy_.least_tests);
  return objection.empty() ? objection_to_retries(job.record) : objection;
}

std::string Excuses::objection_to_job(const Verdict& job) const {
  const std::string objection = objection_to_results(job);
  return objection.empty() ? doubt_about(job.cause, job.confidence, policy_) : objection;
}

bool Excuses::excuses(const Verdict& job) const {
  const auto is_excused = [&](const TestVerdict& test) { return objection(job, test).empty(); };
  return policy_.excuse.contains(job.cause) && std::ranges::all_of(analysis_.history().tests_of(job), is_excused) &&
         objection_to_job(job).empty();
}

}  // namespace flakecast::advice
