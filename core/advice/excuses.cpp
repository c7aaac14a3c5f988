#include "advice/excuses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/stats.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <ranges>

namespace flakecast {
namespace {

constexpr size_t kRunsForUsualCount = 9;
/// How far back in a series to look for them.
constexpr ptrdiff_t kFurthestRun = 200;
/// A failure is inherited only from one that is no older than this.
constexpr Time kOldestBequest = 7 * kDay;

std::string doubt_about(Cause cause, double confidence, const GatePolicy& policy) {
  if (cause == cause::unknown) return "the history is too thin to excuse it";
  if (!policy.excuse.contains(cause)) return fmt::format("the verdict {} is no excuse", to_string(cause));
  if (confidence >= policy.confidence) return {};
  return fmt::format("it is only {:.0f}% sure to be {}, and an excuse needs {:.0f}%", std::floor(100 * confidence),
                     to_string(cause), 100 * policy.confidence);
}

}  // namespace

size_t count_tests_run(const Table& table, const Record& record) {
  size_t count = table.roster(record).size();
  table.for_each_eventful_test(record, [&](Array<Result> tries) { count -= tries.back().outcome == outcome::skipped; });
  return count;
}

std::string objection_to_count(size_t ran, std::optional<size_t> usual, double share) {
  if (!usual || ran >= share * *usual) return {};
  return fmt::format("{} ran, where {} usually do", counted(ran, "test"), with_commas(*usual));
}

Excuses::Excuses(const Judged& judged, GatePolicy policy) : judged_(judged), policy_(std::move(policy)) {
  const History& history = judged_.history;
  for (const Verdict& job : history.verdicts()) {
    for (const TestVerdict& test : history.tests_of(job))
      failures_[{history.record(job.record).repo, test.test}].emplace_back(job.record, from_abi(test.text.signature));
  }
  note_debuts();
}

void Excuses::note_debuts() {
  const History& history = judged_.history;
  // True if the record is the first, or the first on another change.
  const auto note = [&](auto& debuts, const auto& key, RecordId id) {
    const auto [entry, is_new] = debuts.try_emplace(key, Debut{id});
    Debut& debut = entry->second;
    if (debut.elsewhere == kNone && change_of(debut.first) != change_of(id)) debut.elsewhere = id;
    return is_new || debut.elsewhere == id;
  };
  std::map<std::pair<Name, uint32_t>, Debut> rosters;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    const Record& record = history.record(id);
    if (!note(rosters, std::pair(record.repo, record.roster), id)) continue;
    for (const TestId test : history.roster(record)) {
      if (const TestInRepo key{record.repo, test}; failures_.contains(key)) note(debuts_, key, id);
    }
  }
}

bool Excuses::is_known(RecordId id, TestId test) const {
  const Debut& debut = debuts_.at({judged_.history.record(id).repo, test});
  return change_of(debut.first) != change_of(id) || debut.elsewhere < id;
}

bool Excuses::has_just_failed_so_elsewhere(RecordId id, const TestVerdict& test) const {
  const History& history = judged_.history;
  const auto& all = failures_.at({history.record(id).repo, test.test});
  const auto own = std::ranges::lower_bound(all, id, {}, [](const auto& failure) { return failure.first; });
  for (auto failure = std::make_reverse_iterator(own); failure != all.rend(); ++failure) {
    if (time_of(history.record(id)) - time_of(history.record(failure->first)) > kOldestBequest) break;
    if (change_of(failure->first) != change_of(id) && failure->second == from_abi(test.text.signature)) return true;
  }
  return false;
}

bool Excuses::has_plugins_clue(RecordId id, const TestVerdict& test) const {
  const auto given = judged_.clues.find(id);
  return given != judged_.clues.end() && policy_.excuse.contains(test.cause) &&
         std::ranges::any_of(given->second, [&](const GivenClue& clue) {
           return clue.from_plugin && clue.cause == test.cause && clue.weight > 1 &&
                  (clue.test == kNone || clue.test == test.test);
         });
}

std::optional<size_t> Excuses::usual_tests(uint32_t series, RecordId before) const {
  const History& history = judged_.history;
  const Array<RecordId> records = history.records_of(history.series()[series]);
  const auto end = std::ranges::lower_bound(records, before);
  std::vector<double> passing;
  std::vector<double> failing;
  for (auto id = end; id != records.begin() && end - id < kFurthestRun && passing.size() < kRunsForUsualCount;) {
    const Record& record = history.record(*--id);
    if (record.roster)
      (record.outcome == outcome::pass ? passing : failing).push_back(count_tests_run(history, record));
  }
  // Some sources fetch the reports of red jobs only.
  if (passing.empty()) passing = std::move(failing);
  return passing.empty() ? std::nullopt : std::optional<size_t>(stats::median(std::move(passing)));
}

std::string Excuses::objection(const Verdict& job, const TestVerdict& test) const {
  const TestGrounds& grounds = judged_.grounds_of(test);
  if (grounds.marked)
    return policy_.excuse.contains(test.cause) ? "" : fmt::format("it is marked as {}", to_string(test.cause));
  if (!is_known(job.record, test.test)) return "the test is unknown: it has run on no other change";
  const Facts& facts = grounds.facts;
  const bool may_be_flake = test.cause == cause::flaky || (facts.new_signature && test.cause != cause::inherited);
  if (may_be_flake && !facts.flaked_so && facts.flakes >= 0.5) return "it is flaky, but fails in a new way";
  if (has_plugins_clue(job.record, test))
    return policy_.trust_plugins ? doubt_about(test.cause, test.confidence, policy_) : "a plugin's clue is no excuse";
  if (may_be_flake && !facts.flaked_so) return "it has no record of flaking like this";
  if (test.cause == cause::inherited && !has_just_failed_so_elsewhere(job.record, test))
    return "no other change has lately failed it in these words";
  return doubt_about(test.cause, test.confidence, policy_);
}

std::string Excuses::objection_to_job(const Verdict& job) const {
  const History& history = judged_.history;
  if (job.tests.count == 0) return "the job failed, but no test did";
  const std::string too_few =
      objection_to_count(count_tests_run(history, history.record(job.record)),
                         usual_tests(history.links(job.record).series, job.record), policy_.least_tests);
  return too_few.empty() ? doubt_about(job.cause, job.confidence, policy_) : too_few;
}

bool Excuses::excuses(const Verdict& job) const {
  const auto is_excused = [&](const TestVerdict& test) { return objection(job, test).empty(); };
  return policy_.excuse.contains(job.cause) && std::ranges::all_of(judged_.history.tests_of(job), is_excused) &&
         objection_to_job(job).empty();
}

}  // namespace flakecast
