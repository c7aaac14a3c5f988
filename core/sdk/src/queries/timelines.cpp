#include <fmt/format.h>

#include <algorithm>
#include <flakecast/queries.hpp>
#include <flakecast/test_names.hpp>
#include <flakecast/text.hpp>
#include <flakecast/timelines.hpp>
#include <set>

namespace flakecast {
namespace {

/// More tests than this that recover in one job had one passing fault of their surroundings, not a flake each.
constexpr size_t kMostRecoveries = 10;

/// Of several results in one run, the greatest counts.
int gravity(const Trial& trial) {
  constexpr std::array kOrder{cause::flaky, cause::infra, cause::inherited, cause::unknown, cause::broken};
  if (!trial.failed || trial.recovered) return trial.failed;
  const auto* found = std::ranges::find(kOrder, trial.cause);
  return 2 + (found == kOrder.end() ? 0 : 1 + (found - kOrder.begin()));
}

bool is_trial(const TestRuns::Entry& entry) {
  return entry.kind != TestRuns::Entry::unlisted && entry.withdrawn_by == kNone;
}

template <class AnyVerdict>
void take_verdict(const AnyVerdict& verdict, Trial& trial) {
  trial.cause = verdict.cause;
  trial.confidence = verdict.confidence;
  trial.p_chance = verdict.weights.chance;
  trial.text = verdict.text;
}

std::optional<Trial> trial_of_job_run(const History& history, const JobRun& run) {
  std::optional<Trial> gravest;
  bool all_ended = true;
  for (const RecordId id : history.records_of(run)) {
    const Outcome ending = history.record(id).outcome;
    const Verdict* verdict = history.verdict_of(id);
    Trial trial{id, run.job, kNone, ending == outcome::fail || (verdict && is_cause_of_failure(verdict->cause))};
    if (verdict) take_verdict(*verdict, trial);
    all_ended &= ending == outcome::pass || ending == outcome::skipped;
    if ((trial.failed || ending == outcome::pass) && (!gravest || gravity(trial) >= gravity(*gravest))) gravest = trial;
  }
  return gravest && (gravest->failed || all_ended) ? gravest : std::nullopt;
}

}  // namespace

Tally::Tally(std::span<const Trial> trials)
    : runs(trials.size()),
      failures(std::ranges::count_if(trials, &Trial::failed)),
      flakes(std::ranges::count_if(trials, &Trial::is_flake)) {}

std::string Tally::phrase() const {
  const std::string failed =
      fmt::format("failed {} of {}", failures ? with_commas(failures) : "none", counted(runs, "run"));
  if (flakes == 0) return failures ? failed + ", never by chance" : failed;
  const std::string how_many = flakes < failures ? with_commas(flakes) + " of them " : flakes > 1 ? "all " : "";
  return fmt::format("{}, {}{}: a flake rate of {}", failed, how_many, flakes > 1 ? "flakes" : "a flake",
                     percent(rate()));
}

std::map<std::string, double> Tally::figures() const {
  const auto [low, high] = interval();
  return {{"runs", runs},   {"failures", failures}, {"flakes", flakes},
          {"rate", rate()}, {"rate_low", low},      {"rate_high", high}};
}

Trial TestTimelines::trial_of_tries(RecordId id, Array<Result> tries) const {
  Trial trial{id, history_.job_run_of(id).job, tries.back().test,
              std::ranges::count(tries, outcome::fail, &Result::outcome) > 0};
  if (trial.failed && tries.back().outcome == outcome::pass) {
    const auto [recoveries, is_new] = recoveries_.try_emplace(id);
    if (is_new) recoveries->second = recovered_tests(history_, history_.record(id)).size();
    trial.recovered = true;
    trial.cause = recoveries->second > kMostRecoveries ? cause::infra : cause::flaky;
    trial.confidence = 1;
    trial.p_chance = trial.is_flake();
  } else if (const Verdict* job = history_.verdict_of(id)) {
    const Array<TestVerdict> verdicts = history_.tests_of(*job);
    const auto own = std::ranges::lower_bound(verdicts, trial.test, {}, &TestVerdict::test);
    if (own != verdicts.end() && own->test == trial.test) take_verdict(*own, trial);
  }
  return trial;
}

Trial TestTimelines::trial_of(const TestRuns::Entry& entry, uint32_t job, const TestKey& test) const {
  Trial gravest{
      .record = entry.record, .job = job, .test = test.original, .inferred = entry.kind == TestRuns::Entry::inferred};
  const Record& record = history_.record(entry.record);
  if (record.results.count == 0) return gravest;
  const auto take = [&](Array<Result> tries) {
    if (tries.empty() || tries.back().outcome == outcome::skipped ||
        history_.original_of(entry.record, tries.back().test) != test.original)
      return;
    if (const Trial trial = trial_of_tries(entry.record, tries); gravity(trial) > gravity(gravest)) gravest = trial;
  };
  // Either list may be long: a test with a random id has a name for each run.
  if (const std::span<const TestId> later = runs_.later_names(test); later.size() < record.results.count) {
    take(history_.tries(record, test.original));
    for (const TestId name : later) take(history_.tries(record, name));
  } else {
    history_.for_each_eventful_test(record, take);
  }
  return gravest;
}

std::vector<Trial> TestTimelines::trials(const TestKey& test) const {
  using Run = std::pair<const TestRuns::Entry*, uint32_t>;  // and its job
  std::vector<Run> runs;
  for (const TestRuns::Site& site : runs_.sites(test)) {
    for (const TestRuns::Entry& entry : site.entries) {
      if (is_trial(entry)) runs.emplace_back(&entry, site.job);
    }
  }
  const auto record_of = [](const Run& run) { return run.first->record; };
  if (!std::ranges::is_sorted(runs, {}, record_of)) std::ranges::stable_sort(runs, {}, record_of);
  std::vector<Trial> found;
  found.reserve(runs.size());
  for (const auto& [entry, job] : runs) found.push_back(trial_of(*entry, job, test));
  return found;
}

std::vector<Trial> TestTimelines::trials_of_all_variants(const TestKey& test) const {
  const Array<Test> tests = history_.tests();
  std::set<TestKey> variants;
  for (const TestId name : runs_.names(test)) {
    const auto same_name = std::ranges::equal_range(tests, tests[name].name, {}, &Test::name);
    for (auto variant = same_name.begin(); variant != same_name.end(); ++variant) {
      for (const TestKey& key : runs_.keys_of(variant - tests.begin())) {
        if (key.repo == test.repo && key.component == test.component) variants.insert(key);
      }
    }
  }
  if (variants.size() == 1) return trials(*variants.begin());
  std::vector<Trial> found;
  for (const TestKey& variant : variants) std::ranges::copy(trials(variant), std::back_inserter(found));
  std::ranges::stable_sort(found, {}, &Trial::record);
  return found;
}

bool TestTimelines::passed_in(RecordId id, const TestRuns::Site& site, const TestKey& test) const {
  const auto entry = std::ranges::lower_bound(site.entries, id, {}, &TestRuns::Entry::record);
  if (entry == site.entries.end() || entry->record != id || !is_trial(*entry)) return false;
  const Trial trial = trial_of(*entry, site.job, test);
  return !trial.failed || trial.recovered;
}

bool TestTimelines::passed_on_same_code(RecordId id, TestId test) const {
  const TestKey key = test_key(history_, id, test);
  const TestRuns::Sites& sites = runs_.sites(key);
  const auto site = std::ranges::find(sites, history_.job_run_of(id).job, &TestRuns::Site::job);
  return site != sites.end() && std::ranges::any_of(history_.records_of(history_.revision_of(id)),
                                                    [&](RecordId other) { return passed_in(other, *site, key); });
}

double TestTimelines::duration(const Trial& trial, const TestKey& test) const {
  const Record& record = history_.record(trial.record);
  const Array<TestId> roster = history_.roster(record);
  auto found = std::ranges::lower_bound(roster, trial.test);
  if (found == roster.end() || *found != trial.test)
    found = std::ranges::find(roster, test.original, [&](TestId id) { return history_.original_of(trial.record, id); });
  return found == roster.end() || !record.durations.count ? 0 : history_.durations(record)[found - roster.begin()];
}

std::string TestTimelines::name(const TestKey& test) const {
  const auto text = [&](TestId id) { return history_.text(history_.tests()[id].name); };
  const std::vector<TestId> names = runs_.names(test);
  if (names.size() == 1) return std::string(text(test.original));
  // A name that only a change has listed is not the test's name yet.
  std::pair<bool, RecordId> last{false, 0};
  for (const TestRuns::Site& site : runs_.sites(test)) {
    for (const TestRuns::Entry& entry : site.entries) {
      if (entry.kind == TestRuns::Entry::listed)
        last = std::max(last, {is_on_trunk(history_, entry.record), entry.record});
    }
  }
  const Array<TestId> roster = history_.roster(history_.record(last.second));
  const auto latest = std::ranges::find_if(names, [&](TestId id) { return std::ranges::binary_search(roster, id); });
  const std::string_view full = text(latest == names.end() ? test.original : *latest);
  const std::string masked = without_ids(full);
  const auto differs_only_in_id = [&](TestId id) { return text(id) != full && without_ids(text(id)) == masked; };
  return masked != full && std::ranges::any_of(names, differs_only_in_id) ? masked : std::string(full);
}

std::vector<TestKey> TestTimelines::find(std::string_view name) const {
  const Array<Test> tests = history_.tests();
  std::map<std::pair<Name, Name>, TestKey> found;
  const auto add = [&](const TestKey& key) { found.try_emplace({key.repo, key.component}, key); };
  if (const Name known = history_.find_name(name)) {
    const auto variants = std::ranges::equal_range(tests, known, {}, &Test::name);
    for (auto variant = variants.begin(); variant != variants.end(); ++variant)
      std::ranges::for_each(runs_.keys_of(variant - tests.begin()), add);
  }
  if (const size_t first_id = name.find("…"); found.empty() && first_id != std::string_view::npos) {
    for (const TestAlias& alias : history_.test_aliases()) {
      const std::string_view full = history_.text(tests[alias.test].name);
      if (full.starts_with(name.substr(0, first_id)) && !found.contains({alias.repo, alias.component}) &&
          without_ids(full) == name)
        add({alias.repo, alias.component, alias.original});
    }
  }
  std::vector<TestKey> keys;
  keys.reserve(found.size());
  for (const auto& entry : found) keys.push_back(entry.second);
  return keys;
}

std::vector<Trial> job_trials(const History& history, uint32_t job) {
  std::vector<Trial> trials;
  for (; job != kNone; job = history.jobs()[job].predecessor) {
    trials.reserve(trials.size() + history.jobs()[job].runs.count);
    for (const JobRun& run : history.runs_of(history.jobs()[job])) {
      if (const std::optional<Trial> trial = trial_of_job_run(history, run)) trials.push_back(*trial);
    }
  }
  // A green whole run stands for a pass under each of the job's names.
  if (!std::ranges::is_sorted(trials, {}, &Trial::record)) std::ranges::stable_sort(trials, {}, &Trial::record);
  trials.erase(std::ranges::unique(trials, {}, &Trial::record).begin(), trials.end());
  return trials;
}

std::vector<uint32_t> current_jobs(const History& history) {
  std::vector<bool> continued(history.jobs().size());
  for (const Job& job : history.jobs()) {
    if (job.predecessor != kNone) continued[job.predecessor] = true;
  }
  std::vector<uint32_t> jobs;
  for (uint32_t job = 0; job < continued.size(); ++job) {
    if (!continued[job]) jobs.push_back(job);
  }
  return jobs;
}

std::vector<uint32_t> find_jobs(const History& history, std::string_view name) {
  std::vector<bool> named(history.jobs().size());
  for (const Series& series : history.series()) {
    const Record& first = history.record(series.first);
    const Job& job = history.job_of(series.first);
    if (history.text(first.job) == name || from_abi(job.name) == name || history.job_title(first) == name ||
        job_title(history, job) == name)
      named[history.job_run_of(series.first).job] = true;
  }
  for (uint32_t job = 0; job < named.size(); ++job) {
    const uint32_t former = history.jobs()[job].predecessor;
    if (former != kNone && named[former]) named[job] = true;
  }
  std::vector<uint32_t> jobs = current_jobs(history);
  std::erase_if(jobs, [&](uint32_t job) { return !named[job]; });
  return jobs;
}

std::string job_title(const History& history, const Job& job) {
  const Record& first = history.record(job.first);
  if (!job.sharded) return history.job_title(first);
  return first.component ? fmt::format("{} of {}", from_abi(job.name), history.text(first.component))
                         : std::string(from_abi(job.name));
}

}  // namespace flakecast
