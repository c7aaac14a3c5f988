#include <algorithm>
#include <ranges>

#include "advice/test_story.hpp"
#include "dashboard/grid.hpp"
#include "dashboard/time_axis.hpp"
#include "dashboard/views.hpp"

namespace flakecast {
namespace {

/// Nothing unless the test passed or failed.
std::optional<Showing> showing_of_test(const History& history, RecordId id, TestId test) {
  const Record& record = history.record(id);
  const Outcome last = history.outcome_of(record, test);
  if (last != outcome::pass && last != outcome::fail) return std::nullopt;
  Showing showing{id, history.links(id).series, history.tests()[test].variant};
  for (const Result& result : history.tries(record, test)) showing.tries += letter_of(result.outcome);
  if (showing.tries.empty()) showing.tries = "P";
  if (last == outcome::pass && showing.failed()) showing.cause = cause::flaky;
  if (const Verdict* job = history.verdict_of(id); job && last == outcome::fail) {
    const Array<TestVerdict> verdicts = history.tests_of(*job);
    if (const auto own = std::ranges::find(verdicts, test, &TestVerdict::test); own != verdicts.end()) {
      showing.cause = own->cause;
      showing.text = own->text;
    }
  }
  return showing;
}

std::vector<Showing> showings_of_test(const History& history, Name name) {
  const Array<Test> tests = history.tests();
  const auto variants = std::ranges::equal_range(tests, name, {}, &Test::name);
  const TestId first = variants.begin() - tests.begin();
  std::vector<Showing> showings;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    for (TestId test = first; test < first + variants.size(); ++test) {
      if (auto showing = showing_of_test(history, id, test)) showings.push_back(std::move(*showing));
    }
  }
  return showings;
}

bool is_job_named(const History& history, const Series& series, std::string_view name) {
  const Record& first = history.record(series.first);
  return history.text(first.job) == name || history.job_title(first) == name;
}

/// With the same job on other platforms.
std::vector<Showing> showings_of_job(const History& history, std::string_view name) {
  std::set<uint32_t> families;
  for (const Series& series : history.series()) {
    if (is_job_named(history, series, name)) families.insert(series.family);
  }
  std::vector<Showing> showings;
  for (uint32_t series = 0; series < history.series().size(); ++series) {
    if (!families.contains(history.series()[series].family)) continue;
    for (const RecordId id : history.records_of(history.series()[series])) {
      const Verdict* verdict = history.verdict_of(id);
      const std::string letter(1, letter_of(history.record(id).outcome));
      if (verdict) showings.push_back({id, series, 0, letter, verdict->cause, verdict->text});
      if (letter == "P") showings.push_back({id, series, 0, letter});
    }
  }
  std::ranges::stable_sort(showings, {}, &Showing::record);
  return showings;
}

/// Keeps the showings of one repository, and sets `repo` to it and `repos` to all that had any.
void keep_one_repo(Json& object, const History& history, std::string_view repo, std::vector<Showing>& showings) {
  const auto repo_of = [&](const Showing& showing) { return history.text(history.record(showing.record).repo); };
  std::map<std::string_view, size_t> failures;
  for (const Showing& showing : showings) failures[repo_of(showing)] += showing.failed();
  if (repo.empty() && !failures.empty() && !failures.contains(repo))
    repo = std::ranges::max_element(failures, {}, [](const auto& entry) { return entry.second; })->first;
  std::erase_if(showings, [&](const Showing& showing) { return repo_of(showing) != repo; });
  put_text(object, "repo", repo);
  Json& repos = object["repos"] = Json::array();
  for (const auto& entry : failures) repos.push_back(entry.first);
}

Json signatures_json(const History& history, std::span<const Showing> showings) {
  constexpr size_t kMostSignatures = 12;
  std::map<std::string_view, std::vector<const Showing*>> by_signature;
  for (const Showing& showing : showings) {
    if (showing.failed() && showing.text.line.size) by_signature[from_abi(showing.text.signature)].push_back(&showing);
  }
  std::vector<std::vector<const Showing*>> groups;
  std::ranges::move(by_signature | std::views::values, std::back_inserter(groups));
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });
  Json list = Json::array();
  for (const auto& group : groups | std::views::take(kMostSignatures)) {
    std::map<std::string_view, uint32_t> verdicts;
    for (const Showing* showing : group) ++verdicts[to_string(showing->cause.value_or(cause::unknown))];
    Json& entry = list.emplace_back(Json{{"line", from_abi(group.back()->text.line)},
                                         {"count", group.size()},
                                         {"verdicts", verdicts},
                                         {"latest", record_json(history, history.record(group.back()->record))}});
    put_time(entry, "first_seen", time_of(history.record(group.front()->record)));
  }
  return list;
}

void put_days(Json& object, const History& history, std::span<const Showing> showings) {
  const TimeAxis days = TimeAxis::daily(history);
  std::map<Cause, std::vector<RecordId>> failures;
  for (const Showing& showing : showings) {
    if (showing.failed()) failures[showing.cause.value_or(cause::unknown)].push_back(showing.record);
  }
  object["axis"] = days.json();
  Json& causes = object["causes"] = Json::array();
  for (const auto& [of, records] : failures)
    causes.push_back({{"verdict", to_string(of)}, {"counts", days.count(history, records)}});
}

/// The onset is the first failure of the weightiest finding that has one here. `findings` are ranked.
Json subject_view(const Snapshot& snapshot, Json object, std::span<const Showing> showings,
                  std::vector<const ReportedFinding*> findings) {
  constexpr size_t kMostFindings = 10;
  const History history = snapshot.history();
  const Name repo = history.record(showings.front().record).repo;
  std::erase_if(findings, [&](const ReportedFinding* finding) {
    return std::ranges::none_of(finding->records, [&](RecordId id) { return history.record(id).repo == repo; });
  });
  object["runs"] = showings.size();
  object["failed"] = std::ranges::count_if(showings, &Showing::failed);
  Json briefs = Json::array();
  RecordId onset = kNone;
  for (const ReportedFinding* finding : findings | std::views::take(kMostFindings)) {
    briefs.push_back(brief_json(snapshot, *finding));
    const auto first = std::ranges::find_if(showings, [&](const Showing& showing) {
      return showing.failed() && std::ranges::binary_search(finding->records, showing.record);
    });
    if (onset == kNone && first != showings.end()) onset = first->record;
  }
  object["incidents"] = std::move(briefs);
  if (onset != kNone) put_time(object, "onset", time_of(history.record(onset)));
  object["signatures"] = signatures_json(history, showings);
  put_days(object, history, showings);
  put_grid(object, history, showings, onset);
  return object;
}

}  // namespace

Json test_view(const Snapshot& snapshot, std::string_view repo, std::string_view name) {
  const History history = snapshot.history();
  const Name known = history.find_name(name);
  std::vector<Showing> showings = showings_of_test(history, known);
  Json object{{"name", name}};
  keep_one_repo(object, history, repo, showings);
  if (showings.empty()) return nullptr;
  const TestStory story = tell_test(snapshot.judged(), known);
  if (object.at("repos").size() == 1) object["headline"] = story.headline;  // it counts every repository
  return subject_view(snapshot, std::move(object), showings, story.findings);
}

Json job_view(const Snapshot& snapshot, std::string_view repo, std::string_view name) {
  const History history = snapshot.history();
  std::vector<Showing> showings = showings_of_job(history, name);
  Json object{{"name", name}};
  keep_one_repo(object, history, repo, showings);
  if (showings.empty()) return nullptr;
  std::map<uint32_t, std::pair<size_t, size_t>> by_series;
  for (const Showing& showing : showings) {
    ++by_series[showing.series].first;
    by_series[showing.series].second += showing.failed();
  }
  size_t runs = 0;
  size_t failed = 0;
  for (const auto& [series, tally] : by_series) {
    if (!is_job_named(history, history.series()[series], name)) continue;
    runs += tally.first;
    failed += tally.second;
  }
  object["own"] = {{"runs", runs}, {"failed", failed}};
  std::vector<const ReportedFinding*> findings;
  for (const char* key : {"job", "jobs"}) {
    for (const ReportedFinding& finding : snapshot.judged().findings) {
      if (std::ranges::count(subject_texts(finding, key), name) && !std::ranges::count(findings, &finding))
        findings.push_back(&finding);
    }
  }
  return subject_view(snapshot, std::move(object), showings, std::move(findings));
}

}  // namespace flakecast
