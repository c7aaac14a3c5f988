// Tests that ran before the flaky one.
#include <fmt/core.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <flakecast/test_names.hpp>
#include <flakecast/text.hpp>

#include "sample.hpp"

namespace flakecast::conditions {
namespace {

enum class Relation { after, right_after, not_after };

constexpr size_t kMostCandidates = 3;
/// More tests than this that the runs cannot tell apart are a cause only if they are in one file or class.
constexpr size_t kMostUnrelated = 3;

/// A run in which more tests fail says nothing of the order that one of them needs.
constexpr size_t kMostFailingTests = 1'000;

bool failed_with_too_many(const History& history, const Trial& trial) {
  const Verdict* job = trial.failed ? history.verdict_of(trial.record) : nullptr;
  return job && job->tests.count > kMostFailingTests;
}

size_t count_usable_flakes(const Sample& sample) {
  return std::ranges::count_if(sample.flakes(),
                               [&](const Trial& flake) { return !failed_with_too_many(sample.history(), flake); });
}

/// The tests that ran before this one. Nothing if the order is unknown or says nothing, or the record lists no plain
/// pass and so may list only what went wrong.
std::optional<Array<TestId>> earlier_tests(const History& history, const TestKey& test, const Trial& trial) {
  if (failed_with_too_many(history, trial)) return std::nullopt;
  const Record& record = history.record(trial.record);
  const Array<TestId> order = history.run_order(record);
  if (trial.failed && record.results.count >= order.size() &&
      std::ranges::none_of(order, [&](TestId other) { return history.tries(record, other).empty(); }))
    return std::nullopt;
  auto own = std::ranges::find(order, trial.test);
  if (own == order.end())
    own = std::ranges::find(order, test.original, [&](TestId id) { return history.original_of(trial.record, id); });
  if (own == order.end()) return std::nullopt;
  return order.slice({0, static_cast<uint32_t>(own - order.begin())});
}

Holds relation_holds(const Sample& sample, Relation relation, TestId other) {
  return [history = sample.history(), test = sample.test().value_or(TestKey()), relation,
          other](const Trial& trial) -> std::optional<bool> {
    const std::optional<Array<TestId>> earlier = earlier_tests(history, test, trial);
    if (!earlier) return std::nullopt;
    const bool ran = history.outcome_of(history.record(trial.record), other) != outcome::skipped;
    if (relation == Relation::right_after) return ran && !earlier->empty() && earlier->back() == other;
    return (ran && std::ranges::find(*earlier, other) != earlier->end()) == (relation == Relation::after);
  };
}

Condition order_condition(const Sample& sample, Relation relation, std::span<const TestId> others) {
  std::vector<std::string> names;
  for (const TestId other : others) names.push_back(sample.history().test_title(other));
  const std::string who = names.size() <= kMostUnrelated ? listed(names)
                                                         : fmt::format("{} of {}", counted(names.size(), "test"),
                                                                       container_of(sample.history(), others.front()));
  const std::string one = names.size() == 1 ? names.front() : "one of those tests";
  const Holds holds = relation_holds(sample, relation, others.front());
  if (relation == Relation::not_after) {
    return {"missing_setup", names, fmt::format("in which {} had not run before it", who),
            fmt::format("It relies on something that {} sets up. Have it set that up itself.", one), holds};
  }
  return {"order",
          names,
          fmt::format("{} {}", relation == Relation::after ? "after" : "right after", who),
          fmt::format("Have {} undo what it changes, or have this test start from a clean state. `flakecast hunt` "
                      "gives the shortest command that fails.",
                      one),
          holds,
          true,
          {others.begin(), others.end()}};
}

using CountsByTest = tsl::robin_map<TestId, stats::Counts>;

void add_counts(stats::Counts& into, stats::Counts more) {
  into = {into.failures + more.failures, into.runs + more.runs};
}

/// Tests with the same counts go together, since the runs can hardly tell them apart.
void add_candidates(const Sample& sample, Relation relation, const CountsByTest& before, stats::Counts all,
                    Candidates& into) {
  std::map<std::pair<size_t, size_t>, std::vector<TestId>> by_counts;
  for (const auto& [test, counts] : before) {
    if (counts.runs == all.runs) continue;
    ++into.tried;
    const stats::Counts with = relation == Relation::not_after
                                   ? stats::Counts{all.failures - counts.failures, all.runs - counts.runs}
                                   : counts;
    if (2 * with.failures >= all.failures && with.rate() > all.rate())
      by_counts[{with.failures, with.runs}].push_back(test);
  }
  std::multimap<double, std::vector<TestId>> ranked;
  for (auto& [with, tests] : by_counts) {
    const double p =
        stats::compare_rates({with.first, with.second}, {all.failures - with.first, all.runs - with.second});
    if (p * before.size() < kFalseCauseRate) ranked.emplace(p, std::move(tests));
  }
  for (size_t taken = 0; auto& [p, tests] : ranked) {
    std::ranges::sort(tests);
    const auto container = [&](TestId test) { return container_of(sample.history(), test); };
    const bool are_related = !container(tests.front()).empty() &&
                             std::ranges::count(tests, container(tests.front()), container) == std::ssize(tests);

    if ((tests.size() > kMostUnrelated && !are_related) || ++taken > kMostCandidates) return;
    into.conditions.push_back(order_condition(sample, relation, tests));
  }
}

/// Some reports list their failures first or last, which says nothing of when they ran.
bool is_listed_by_outcome(const Sample& sample, const TestKey& test) {
  const History& history = sample.history();
  return std::ranges::all_of(sample.flakes(), [&](const Trial& flake) {
    const Record& record = history.record(flake.record);
    const Array<TestId> order = history.run_order(record);
    const std::optional<Array<TestId>> earlier = earlier_tests(history, test, flake);
    if (!earlier) return true;
    const auto is_eventful = [&](TestId other) { return !history.tries(record, other).empty(); };
    return order.size() > kMostUnrelated && (std::ranges::all_of(*earlier, is_eventful) ||
                                             std::all_of(order.begin() + earlier->size(), order.end(), is_eventful));
  });
}

/// A runner of parallel tests lists them as they end, so a failure that takes long comes late for that reason alone.
bool fails_slowly(const Sample& sample) {
  std::array<std::vector<double>, 2> seconds;
  for (const Trial& trial : sample.trials())
    seconds.at(trial.failed).push_back(seconds_of(sample.history(), sample.test(), trial));
  return !seconds[0].empty() && stats::median(seconds[1]) > std::max(1.0, 3 * stats::median(seconds[0]));
}

/// How far the test moves among the runs that it passes, as a share of all the tests.
double movement_when_passing(const Sample& sample, const TestKey& test) {
  double first = 1;
  double last = 0;
  for (const Trial& trial : sample.trials()) {
    const std::optional<Array<TestId>> earlier = earlier_tests(sample.history(), test, trial);
    if (trial.failed || !earlier) continue;
    const double place =
        earlier->size() / static_cast<double>(sample.history().roster(sample.history().record(trial.record)).size());
    first = std::min(first, place);
    last = std::max(last, place);
  }
  return last - first;
}

}  // namespace

std::optional<Condition> suspected_order(const Sample& sample) {
  const History& history = sample.history();
  const std::optional<TestKey> test = sample.test();
  if (!test || count_usable_flakes(sample) == 0) return std::nullopt;
  std::map<std::pair<bool, uint32_t>, const Trial*> orders;  // the flakes' first
  for (const Trial& trial : sample.trials()) {
    if (trial.record <= sample.flakes().back().record)
      orders[{!trial.failed, history.record(trial.record).order}] = &trial;
  }
  const auto also_flaked = [&](const auto& entry) {
    return entry.first.first && orders.contains({false, entry.first.second});
  };
  if (std::ranges::any_of(orders, also_flaked)) return std::nullopt;
  std::optional<std::vector<TestId>> suspects;
  bool has_pass = false;
  for (const auto& [order, trial] : orders) {
    const std::optional<Array<TestId>> earlier = earlier_tests(history, *test, *trial);
    if (!earlier) continue;
    if (!suspects && !trial->failed) return std::nullopt;
    std::vector<TestId> before(earlier->begin(), earlier->end());
    if (suspects) std::erase_if(before, [&](TestId other) { return !std::ranges::binary_search(*suspects, other); });
    std::ranges::sort(before);
    if (!suspects) suspects = before;
    std::erase_if(*suspects, [&](TestId other) { return std::ranges::binary_search(before, other) != trial->failed; });
    if (suspects->empty()) return std::nullopt;
    has_pass |= !trial->failed;
  }
  if (!suspects || !has_pass) return std::nullopt;
  std::vector<Holds> after;
  for (const TestId other : *suspects) after.push_back(relation_holds(sample, Relation::after, other));
  const Holds after_any = [after](const Trial& trial) {
    return std::ranges::any_of(after, [&](const Holds& holds) { return holds(trial) == true; });
  };
  return Condition{"order", {}, "", "", after_any, true, *suspects};
}

Candidates by_order(const Sample& sample) {
  const History& history = sample.history();
  const std::optional<TestKey> test = sample.test();
  const auto order_of = [&](const Trial& trial) { return history.record(trial.record).order; };
  const bool varies =
      std::ranges::adjacent_find(sample.trials(), std::not_equal_to(), order_of) != sample.trials().end();
  if (!test || !varies || count_usable_flakes(sample) < kLeastFlakes) return {};
  std::map<std::pair<uint32_t, bool>, std::pair<const Trial*, stats::Counts>> orders;
  for (const Trial& trial : sample.trials()) {
    auto& [example, counts] = orders[{order_of(trial), trial.failed}];
    example = &trial;
    add_counts(counts, {trial.failed, 1});
  }
  stats::Counts all;
  CountsByTest before;
  CountsByTest right_before;
  for (const auto& [order, seen] : orders) {
    const std::optional<Array<TestId>> earlier = earlier_tests(history, *test, *seen.first);
    if (!earlier) continue;
    add_counts(all, seen.second);
    for (const TestId other : *earlier) add_counts(before[other], seen.second);
    if (!earlier->empty()) add_counts(right_before[earlier->back()], seen.second);
  }
  Candidates candidates;
  add_candidates(sample, Relation::after, before, all, candidates);
  add_candidates(sample, Relation::right_after, right_before, all, candidates);
  add_candidates(sample, Relation::not_after, before, all, candidates);
  if (candidates.conditions.empty()) return candidates;
  if (is_listed_by_outcome(sample, *test) || (fails_slowly(sample) && movement_when_passing(sample, *test) < 0.25))
    candidates.conditions.clear();
  return candidates;
}

}  // namespace flakecast::conditions
