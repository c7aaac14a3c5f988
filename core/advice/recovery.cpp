#include "advice/recovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/conditions.hpp>
#include <flakecast/describe.hpp>
#include <flakecast/queries.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <set>

namespace flakecast::advice {
namespace {

/// For a test whose flakes the history does not hold.
constexpr uint32_t kPassesAtUnknownRate = 30;
/// A test that seldom flaked would need thousands of passes. After this long, the least will do.
constexpr Time kLongestRecovery = 60 * kDay;

/// The flakes, and the passes that speak for a recovery. Every count of passes starts from here.
std::vector<Trial> telling_trials(const History& history, const TestKey& test, std::span<const Trial> trials) {
  std::vector<Trial> kept = under_failing_conditions(history, test, trials);
  std::erase_if(kept, [](const Trial& trial) { return trial.failed && !trial.is_flake(); });
  return kept;
}

std::span<const Trial> up_to_last_flake(std::span<const Trial> trials) {
  while (!trials.empty() && !trials.back().is_flake()) trials = trials.first(trials.size() - 1);
  return trials;
}

/// At the rate of the latest steady stretch of `flaky`, which ends with a flake or is empty.
uint32_t passes_needed(std::span<const Trial> flaky) {
  if (flaky.empty()) return kPassesAtUnknownRate;
  std::vector<double> flakes;
  flakes.reserve(flaky.size());
  for (const Trial& trial : flaky) flakes.push_back(trial.is_flake());
  const std::vector<size_t> changes = stats::change_points(flakes);
  const Tally tally(flaky.subspan(changes.empty() ? 0 : changes.back()));
  return passes_to_rule_out(stats::Beta().after(tally.flakes, tally.runs - tally.flakes));
}

/// The runs that are known to contain a commit. A history has no ancestry, so they are told by the trunk's order.
class RunsWithCommit {
 public:
  RunsWithCommit(const History& history, Name repo, std::string_view commit) : history_(history) {
    for (const Record& record : history.records()) {
      if (record.repo != repo) continue;
      if (history.text(record.commit).starts_with(commit)) commits_.insert(record.commit);
    }
    std::optional<std::pair<Time, RecordId>> first;
    for_each_on_trunk(repo, [&](Name built, std::pair<Time, RecordId> order) {
      if (commits_.contains(built) && (!first || order < *first)) first = order;
    });
    if (!first) return;
    merged_ = first->second;
    // A later run of an older commit, such as a nightly one, does not have it.
    std::set<Name> older;
    for_each_on_trunk(repo, [&](Name built, std::pair<Time, RecordId> order) {
      if (order < *first) {
        older.insert(built);
      } else if (built) {
        commits_.insert(built);
      }
    });
    for (const Name built : older) commits_.erase(built);
  }

  /// The commit's first record on the trunk; kNone if there is none.
  RecordId merged() const { return merged_; }
  bool has(RecordId id) const {
    const Record& record = history_.record(id);
    return commits_.contains(record.commit) || (!is_on_trunk(history_, id) && commits_.contains(record.base_commit));
  }

 private:
  template <class Visit>
  void for_each_on_trunk(Name repo, Visit visit) const {
    for (RecordId id = 0; id < history_.records().size(); ++id) {
      const Record& record = history_.record(id);
      if (record.repo == repo && is_on_trunk(history_, id))
        visit(record.commit, std::pair(history_.revision_of(id).created_at, id));
    }
  }

  const History& history_;
  std::set<Name> commits_;
  RecordId merged_ = kNone;
};

/// `start` is the record from which `passes` were counted, or kNone.
Recovery counted_recovery(const History& history, uint32_t passes, uint32_t needed, RecordId start) {
  const Time since = start == kNone ? 0 : time_of(history.record(start));
  if (since && history.now() - since > kLongestRecovery) needed = kLeastPassesToRuleOut;
  return {passes, needed - std::min(needed, passes)};
}

}  // namespace

std::string_view word_for(Fix::State state) {
  static constexpr auto kNames = std::to_array<std::string_view>({"waiting", "counting", "proven", "not_fixed"});
  return kNames[static_cast<size_t>(state)];
}

std::string Recovery::phrase() const {
  std::string count =
      fmt::format("it has passed {} since {}{}", counted(passes, "time"),
                  counts_from_fix() ? "its fix in " + fix->commit : "its last flake",
                  is_complete() ? "" : ", and needs " + counted(passes_left, "more pass", "more passes"));
  if (!is_complete() && passes_not_counted)
    count += fmt::format(" under the conditions in which it flaked, which {} did not have",
                         counted(passes_not_counted, "other"));
  if (!fix || counts_from_fix()) return count;
  return fix->state == Fix::State::waiting
             ? fmt::format("its fix in {} has not run on the trunk yet; {}", fix->commit, count)
             : fmt::format("{} did not fix it, since it flaked again in {}; {}", fix->commit, fix->flaked_in, count);
}

Recovery recovery_of(const History& history, const TestKey& test, std::span<const Trial> trials,
                     const marks::Mark* fixed) {
  const std::vector<Trial> telling = telling_trials(history, test, trials);
  const std::span<const Trial> flaky = up_to_last_flake(telling);
  const uint32_t needed = passes_needed(flaky);
  Recovery recovery =
      counted_recovery(history, telling.size() - flaky.size(), needed, flaky.empty() ? kNone : flaky.back().record);
  const auto passed = [](const Trial& trial) { return !trial.failed; };
  const uint32_t not_counted =
      std::ranges::count_if(trials.subspan(up_to_last_flake(trials).size()), passed) - recovery.passes;
  recovery.passes_not_counted = not_counted;
  if (!fixed) return recovery;

  const RunsWithCommit runs(history, test.repo, fixed->fixed);
  const auto has_fix = [&](const Trial& trial) { return runs.has(trial.record); };
  const auto relapse = std::ranges::find_if(flaky, [&](const Trial& t) { return t.is_flake() && has_fix(t); });
  if (relapse != flaky.end()) {
    recovery.fix = {fixed->fixed, Fix::State::not_fixed, describe_run(history, relapse->record)};
  } else if (runs.merged() != kNone) {
    recovery = counted_recovery(history, std::ranges::count_if(telling, has_fix), needed, runs.merged());
    recovery.passes_not_counted = not_counted;
    recovery.fix = {fixed->fixed, recovery.is_complete() ? Fix::State::proven : Fix::State::counting};
  } else if (!fixed->added || history.records().empty() || fixed->added >= time_of(history.record(0))) {
    recovery.fix = {fixed->fixed};  // else the commit is older than the history
  }
  return recovery;
}

std::vector<RecordId> unrecovered_flakes(const History& history, const TestKey& test, std::span<const Trial> trials) {
  const std::vector<Trial> telling = telling_trials(history, test, trials);
  std::vector<RecordId> flakes;
  size_t start = 0;  // of the trials since the last recovery
  size_t end = 0;    // just after the latest flake
  for (size_t at = 0; at < telling.size(); ++at) {
    if (!telling[at].is_flake()) continue;
    const size_t passes = at - end;
    if (!flakes.empty() && passes >= kLeastPassesToRuleOut) {
      const Time calm = time_of(history.record(telling[at].record)) - time_of(history.record(flakes.back()));
      if (calm > kLongestRecovery || passes >= passes_needed(std::span(telling).subspan(start, end - start))) {
        flakes.clear();
        start = end;
      }
    }
    flakes.push_back(telling[at].record);
    end = at + 1;
  }
  return flakes;
}

}  // namespace flakecast::advice
