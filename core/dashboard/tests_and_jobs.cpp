#include <algorithm>
#include <flakecast/describe.hpp>
#include <ranges>
#include <set>

#include "advice/test_explanation.hpp"
#include "dashboard/grid.hpp"
#include "dashboard/time_axis.hpp"
#include "dashboard/views.hpp"
#include "report/advice_json.hpp"

namespace flakecast::dashboard {
namespace {

using report::Json;

/// Sets `repos` to all that have the test or job, and `repo` to the one to show: unless one is asked for, that in which
/// it has failed most. `explain` takes a repository, or nothing for all.
template <class Explain>
advice::TestOrJobExplanation explain_in_one_repo(Json& object, const History& history, std::string_view repo,
                                                 const std::set<std::string_view>& repos, Explain explain) {
  if (repo.empty() && !repos.empty() && !repos.contains(repo)) {
    std::map<std::string_view, size_t> failures;
    for (const advice::Part& part : explain(std::nullopt).parts)
      failures[history.text(part.repo)] += part.tally().failures;
    repo = std::ranges::max(repos, {}, [&](std::string_view each) { return failures[each]; });
  }
  report::put_text(object, "repo", repo);
  object["repos"] = repos;
  return explain(repo);
}

Json signatures_json(const History& history, std::span<const Trial> trials) {
  constexpr size_t kMostSignatures = 12;
  std::map<std::string, std::vector<const Trial*>> by_signature;
  for (const Trial& trial : trials) {
    const advice::FailureWords words = advice::words_of(history, trial);
    if (trial.failed && !words.line.empty()) by_signature[words.signature].push_back(&trial);
  }
  std::vector<std::vector<const Trial*>> groups;
  std::ranges::move(by_signature | std::views::values, std::back_inserter(groups));
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });

  Json list = Json::array();
  for (const auto& group : groups | std::views::take(kMostSignatures)) {
    std::map<std::string_view, uint32_t> verdicts;
    for (const Trial* trial : group) ++verdicts[to_string(trial->cause)];
    Json& entry =
        list.emplace_back(Json{{"line", advice::words_of(history, *group.back()).line},
                               {"count", group.size()},
                               {"verdicts", verdicts},
                               {"latest", report::record_json(history, history.record(group.back()->record))}});
    report::put_time(entry, "first_seen", time_of(history.record(group.front()->record)));
  }
  return list;
}

/// The axis reaches back to the first failure, and to the start of the onset.
void put_days(Json& object, const History& history, std::span<const Trial> trials, const Onset& onset) {
  std::map<Cause, std::vector<RecordId>> failures;
  Time earliest = 0;
  for (const Trial& trial : trials) {
    if (trial.failed) failures[trial.cause].push_back(trial.record);
    if (!earliest && (trial.failed || trial.record == onset.after)) earliest = time_of(history.record(trial.record));
  }
  const TimeAxis days = TimeAxis::reaching(history, earliest);
  object["axis"] = days.json();
  Json& causes = object["causes"] = Json::array();
  for (const auto& [of, records] : failures)
    causes.push_back({{"verdict", to_string(of)}, {"counts", days.count(history, records)}});
}

void put_onset_range(Json& object, const History& history, const Onset& onset) {
  if (onset.by == kNone) return;
  Json& range = object["onset_range"] = Json{{"text", onset.text}};
  if (onset.after != kNone) report::put_time(range, "after", time_of(history.record(onset.after)));
  report::put_time(range, "by", time_of(history.record(onset.by)));
}

/// Sets what the list of flaky tests says beside the tally.
void put_flake_facts(Json& object, const History& history, const advice::TestOrJobExplanation& explanation) {
  const stats::Interval interval = Tally(explanation.trials).interval();
  object["interval"] = {{"low", report::rounded(interval.low)}, {"high", report::rounded(interval.high)}};
  object["inferred"] = std::ranges::count(explanation.trials, true, &Trial::inferred);
  std::vector<RecordId> flakes;
  for (const Trial& trial : explanation.trials) {
    if (trial.is_flake()) flakes.push_back(trial.record);
  }
  object["platforms"] = platforms_of(history, flakes);
}

/// `results` are those of the grid. `onset` is the first failure of the weightiest finding that has one there.
Json subject_view(const Snapshot& snapshot, Json object, const advice::TestOrJobExplanation& explanation,
                  std::span<const GridResult> results) {
  constexpr size_t kMostFindings = 10;
  const History& history = snapshot.history();
  object["headline"] = explanation.headline;
  report::put_tallies(object, history, explanation);
  put_flake_facts(object, history, explanation);
  std::vector<Trial> trials;
  std::ranges::transform(results, std::back_inserter(trials), &GridResult::trial);

  Json briefs = Json::array();
  RecordId onset = kNone;
  for (const model::ReportedFinding* finding : explanation.findings | std::views::take(kMostFindings)) {
    briefs.push_back(brief_json(snapshot, *finding));
    const auto first = std::ranges::find_if(trials, [&](const Trial& trial) {
      return trial.failed && std::ranges::binary_search(finding->records, trial.record);
    });
    if (onset == kNone && first != trials.end()) onset = first->record;
  }
  object["incidents"] = std::move(briefs);
  if (onset != kNone) report::put_time(object, "onset", time_of(history.record(onset)));
  object["signatures"] = signatures_json(history, trials);
  const Onset range = explanation.onset().value_or(Onset());
  put_onset_range(object, history, range);
  put_days(object, history, trials, range);
  put_grid(object, history, results, onset, range);
  return object;
}

GridResult result_of_test(const History& history, const Trial& trial) {
  GridResult result{trial, trial.job, history.tests()[trial.test].variant};
  for (const Result& attempt : history.tries(history.record(trial.record), trial.test))
    result.tries += letter_of(attempt.outcome);
  if (!trial.failed) result.tries = "P";
  return result;
}

/// With those of the same job on other platforms.
std::vector<GridResult> results_of_jobs(const History& history, std::span<const advice::Part> parts) {
  std::set<uint32_t> families;
  for (const advice::Part& part : parts) families.insert(history.jobs()[part.job].family);
  std::vector<GridResult> results;
  for (const uint32_t job : current_jobs(history)) {
    if (!families.contains(history.jobs()[job].family)) continue;
    for (const Trial& trial : job_trials(history, job))
      results.push_back({trial, job, 0, std::string(1, letter_of(history.record(trial.record).outcome))});
  }
  std::ranges::stable_sort(results, {}, [](const GridResult& result) { return result.trial.record; });
  return results;
}

}  // namespace

Json test_view(const Snapshot& snapshot, std::string_view repo, std::string_view name) {
  const History& history = snapshot.history();
  const auto explain = [&](std::optional<std::string_view> only) {
    return snapshot.with_timelines([&](const TestTimelines& timelines) {
      return advice::explain_test(snapshot.analysis(), timelines, name, only);
    });
  };
  std::set<std::string_view> repos;
  for (const TestKey& test :
       snapshot.with_timelines([&](const TestTimelines& timelines) { return timelines.find(name); }))
    repos.insert(history.text(test.repo));
  Json object{{"name", name}};
  const advice::TestOrJobExplanation explanation = explain_in_one_repo(object, history, repo, repos, explain);
  if (explanation.trials.empty()) return nullptr;
  put_marks(object, snapshot, object.value("repo", ""), [&](const marks::Mark& mark) { return mark.test == name; });
  std::vector<GridResult> results;
  results.reserve(explanation.trials.size());
  for (const Trial& trial : explanation.trials) results.push_back(result_of_test(history, trial));
  return subject_view(snapshot, std::move(object), explanation, results);
}

Json job_view(const Snapshot& snapshot, std::string_view repo, std::string_view name) {
  const History& history = snapshot.history();
  const auto explain = [&](std::optional<std::string_view> only) {
    return advice::explain_job(snapshot.analysis(), name, only);
  };
  std::set<std::string_view> repos;
  for (const uint32_t job : find_jobs(history, name))
    repos.insert(history.text(history.record(history.jobs()[job].first).repo));
  Json object{{"name", name}};
  const advice::TestOrJobExplanation explanation = explain_in_one_repo(object, history, repo, repos, explain);
  if (explanation.parts.empty()) return nullptr;
  put_marks(object, snapshot, object.value("repo", ""),
            [&](const marks::Mark& mark) { return mark.job == name && mark.test.empty() && mark.run.empty(); });
  const Tally own(explanation.trials);
  object["own"] = {{"runs", own.runs}, {"failed", own.failures}};
  return subject_view(snapshot, std::move(object), explanation, results_of_jobs(history, explanation.parts));
}

}  // namespace flakecast::dashboard
