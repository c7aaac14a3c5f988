#include "flaky_tests.hpp"

#include <algorithm>
#include <flakecast/cluster.hpp>
#include <flakecast/describe.hpp>
#include <flakecast/queries.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <set>
#include <utility>

namespace flakecast::flaky {
namespace {

/// Tests with no more flakes than this are one problem if at least `kTestsOfOneMessage` of them share a message.
constexpr size_t kFewFlakes = 2;
constexpr size_t kTestsOfOneMessage = 3;
/// A test has gone once its job has passed this often without it, over this long.
constexpr ptrdiff_t kRunsToBeGone = 10;
constexpr Time kGoneAfter = 7 * kDay;

struct FlakyTest {
  TestKey key;
  std::string name;
  std::vector<RecordId> records;
  FlakeRecord record;
  std::vector<FlakeCause> causes;
  std::vector<Name> locations;  ///< of each flake
  RecordId last_run;
};

/// The tests that have failed by chance, or passed on a retry inside a job.
std::set<TestKey> find_candidates(const History& history) {
  std::set<TestKey> tests;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    for (const Array<Result> tries : recovered_tests(history, history.record(id)))
      tests.insert(test_key(history, id, tries.back().test));
    const Verdict* verdict = history.verdict_of(id);
    for (const TestVerdict& test : verdict ? history.tests_of(*verdict) : Array<TestVerdict>()) {
      if (test.cause == cause::flaky) tests.insert(test_key(history, id, test.test));
    }
  }
  return tests;
}

std::vector<Name> locations_of_flakes(const History& history, std::span<const Trial> trials) {
  std::vector<Name> locations;
  for (const Trial& trial : trials) {
    if (trial.is_flake()) locations.push_back(history.tries(history.record(trial.record), trial.test).front().location);
  }
  return locations;
}

std::vector<PassOrFlake> passes_and_flakes(const TestTimelines& timelines, std::span<const Trial> trials,
                                           const FailingConditions& conditions) {
  std::vector<PassOrFlake> kept;
  kept.reserve(trials.size());
  for (const Trial& trial : trials) {
    if (!trial.failed) kept.push_back({.record = trial.record, .counts = conditions.held_in(trial)});
    if (trial.is_flake())
      kept.push_back(
          {trial.record, trial.p_chance, timelines.passed_on_same_code(trial.record, trial.test), trial.text});
  }
  return kept;
}

/// One flake is enough only if the same code passed too; without such proof it takes several unrelated changes.
bool is_convincing(const History& history, const std::vector<PassOrFlake>& flakes) {
  std::map<uint32_t, double> by_change;
  for (const PassOrFlake& flake : flakes) {
    if (flake.proven && flake.flake > 0.95) return true;
    double& weight = by_change[history.revision_of(flake.record).change];
    weight = std::max(
        weight, flake.flake + (flake.proven || history.revision_of(flake.record).place == place::unknown ? 0.5 : 0));
  }
  double total = 0;
  for (const auto& entry : by_change) total += entry.second;
  return total >= 2.4;
}

Name platform_of(const History& history, const PassOrFlake& trial) {
  return history.label(history.record(trial.record), "platform");
}

/// The platform to which the flakes are confined, if they are too many for that to be luck; else 0.
Name only_platform(const History& history, const std::vector<PassOrFlake>& flakes) {
  const Name platform = platform_of(history, flakes.front());
  const auto is_there = [&](const PassOrFlake& flake) { return platform_of(history, flake) == platform; };
  return flakes.size() >= 4 && std::ranges::all_of(flakes, is_there) ? platform : 0;
}

/// A parameterised test's name without its parameters.
std::string_view method_of(const FlakyTest& test) {
  return std::string_view(test.name).substr(0, test.name.find_first_of("[("));
}

bool flake_alike(const FlakyTest& a, const FlakyTest& b) {
  const auto signature = [](const PassOrFlake& flake) { return from_abi(flake.text.signature); };
  return std::ranges::any_of(b.record.flakes(), [&](const PassOrFlake& flake) {
    return !signature(flake).empty() &&
           std::ranges::find(a.record.flakes(), signature(flake), signature) != a.record.flakes().end();
  });
}

/// Tests are one problem if they mostly fail together, or are cases of one test that fail in the same words.
bool are_one_problem(const FlakyTest& lead, const FlakyTest& other) {
  if (lead.key.repo != other.key.repo || lead.key.component != other.key.component) return false;
  if (method_of(lead) == method_of(other) && flake_alike(lead, other)) return true;
  const double together =
      std::ranges::count_if(other.records, [&](RecordId id) { return std::ranges::binary_search(lead.records, id); });
  if (lead.records.size() == 1) return together == 1;
  return together >= 2 && together >= 0.6 * other.records.size() && together >= 0.3 * lead.records.size();
}

/// The file that the test was in when it last flaked.
Name latest_file(const History& history, const FlakyTest& test) {
  const RecordId id = test.records.back();
  for (const Result& result : history.results(history.record(id))) {
    if (history.original_of(id, result.test) == test.key.original) return history.tests()[result.test].file;
  }
  return 0;
}

Finding describe_group(const History& history, const TestTimelines& timelines, const Policy& policy,
                       const std::vector<FlakyTest>& group) {
  const FlakyTest& lead = group.front();
  const Name variant = history.tests()[lead.key.original].variant;
  const std::string title = variant ? fmt::format("{} ({})", lead.name, history.text(variant)) : lead.name;
  // A renamed test keeps the key of its first name.
  const std::string first_name =
      lead.name.find("…") == std::string::npos ? history.test_title(lead.key.original) : title;
  Finding finding{
      .kind = "flaky_test",
      .key = fmt::format("{}\n{}\n{}", history.text(lead.key.repo), history.text(lead.key.component), first_name)};
  std::vector<std::string> names;
  for (const FlakyTest& test : group) {
    names.push_back(test.name);
    finding.records.insert(finding.records.end(), test.records.begin(), test.records.end());
  }
  const std::vector<std::string> platforms = platforms_of(history, finding.records);
  finding.subject = {{"test", names.front()},
                     {"tests", names},
                     {"platforms", platforms},
                     {"jobs", values_of(history, finding.records, &Record::job)}};
  if (lead.key.component) finding.subject["components"] = values_of(history, finding.records, &Record::component);
  if (const Name file = latest_file(history, lead)) finding.subject["file"] = std::string(history.text(file));
  finding.title = group.size() == 1
                      ? fmt::format("{} is flaky", title)
                      : fmt::format("{} and {} flake together", title, counted(group.size() - 1, "other test"));
  const Name platform = only_platform(history, lead.record.flakes());
  if (platforms.size() == 1 && platform) finding.title += " on " + platforms.front();
  finding.causes = lead.causes;
  lead.record.describe(history, policy, Tally(timelines.trials_of_all_variants(lead.key)), platform, finding);
  finding.tell(describe_places(history, "at", lead.locations));
  if (group.size() > 1) finding.tell(fmt::format("It fails with {}.", listed(std::span(names).subspan(1), 3)));
  finding.advice = group.size() == 1 ? "Reproduce it with `flakecast hunt`, and fix it or quarantine it. Until then, "
                                       "re-run a job that only it has failed."
                                     : "Look for what these tests share, such as a fixture or a server.";
  return finding;
}

/// The signature of all the group's flakes, if they have one and no test has more than `most`; else empty.
std::string_view only_signature(const std::vector<FlakyTest>& group, size_t most) {
  const auto signature = [](const PassOrFlake& flake) { return from_abi(flake.text.signature); };
  const std::string_view first = signature(group.front().record.flakes().front());
  const auto has_only_that = [&](const FlakyTest& test) {
    const std::vector<PassOrFlake>& flakes = test.record.flakes();
    return flakes.size() <= most && std::ranges::count(flakes, first, signature) == std::ssize(flakes);
  };
  return std::ranges::all_of(group, has_only_that) ? first : "";
}

/// Takes out of `groups` those that seldom flake but do so with one message, and joins them. The latest to flake leads.
std::vector<std::vector<FlakyTest>> join_by_message(std::vector<std::vector<FlakyTest>>& groups) {
  std::map<std::tuple<Name, Name, std::string_view>, std::vector<size_t>> alike;
  for (size_t at = 0; at < groups.size(); ++at) {
    if (const std::string_view signature = only_signature(groups[at], 2 * kFewFlakes); !signature.empty())
      alike[{groups[at].front().key.repo, groups[at].front().key.component, signature}].push_back(at);
  }
  std::vector<std::vector<FlakyTest>> joined;
  for (const auto& [key, positions] : alike) {
    const auto seldom_flakes = [&](size_t at) { return !only_signature(groups[at], kFewFlakes).empty(); };
    if (std::cmp_less(std::ranges::count_if(positions, seldom_flakes), kTestsOfOneMessage)) continue;
    std::vector<FlakyTest>& tests = joined.emplace_back();
    for (const size_t at : positions) std::ranges::move(std::exchange(groups[at], {}), std::back_inserter(tests));
    std::ranges::stable_sort(tests, std::greater(), [](const FlakyTest& test) { return test.records.back(); });
  }
  std::erase_if(groups, [](const std::vector<FlakyTest>& group) { return group.empty(); });
  return joined;
}

Finding describe_one_message(const History& history, const TestTimelines& timelines, const Policy& policy,
                             const std::vector<FlakyTest>& group) {
  Finding finding = describe_group(history, timelines, policy, group);
  const FlakyTest& lead = group.front();
  const FailureText& text = lead.record.flakes().back().text;
  const std::set<RecordId> reds(finding.records.begin(), finding.records.end());
  finding.key = fmt::format("{}\n{}\nmessage\n{}", history.text(lead.key.repo), history.text(lead.key.component),
                            from_abi(text.signature));
  finding.title =
      fmt::format("{} flake with one message: {}", counted(group.size(), "test"), shorten(from_abi(text.line), 80));
  if (reds.size() >= policy.warn_from) finding.severity = std::max(finding.severity, Severity::warning);
  finding.details = {fmt::format("Between them they flaked in {} of {}.", with_commas(reds.size()),
                                 counted(timelines.trials(lead.key).size(), "run")),
                     fmt::format("They are {}.", listed(std::get<1>(finding.subject.at("tests")), 4)),
                     fmt::format("Message: {}", from_abi(text.line))};
  finding.strip.clear();
  finding.causes.clear();
  finding.resolution = Resolution::quiet;  // the passes of one of them do not speak for the others
  return finding;
}

void end_if_gone(const History& history, const std::vector<FlakyTest>& group, Finding& finding) {
  const RecordId last = std::ranges::max_element(group, {}, &FlakyTest::last_run)->last_run;
  const Array<RecordId> records = history.records_of(history.series_of(last));
  const auto runs_without = std::count_if(std::ranges::upper_bound(records, last), records.end(),
                                          [&](RecordId id) { return history.record(id).outcome == outcome::pass; });
  const Time absent = history.now() - time_of(history.record(last));
  if (finding.resolved || runs_without < kRunsToBeGone || absent < kGoneAfter) return;
  finding.resolved = true;
  finding.tell(fmt::format("It has ended because the test has not run for {}, and not because it was fixed.",
                           format_duration(absent)));
}

}  // namespace

PluginInfo FlakyTests::info() {
  return {"flaky_test",
          "Tests that fail by chance, alone or together",
          Policy::options(),
          {},
          {{"flaky_test", Role::flakiness}}};
}

void FlakyTests::detect(const History& history, const Host& host) {
  const std::set<TestKey> candidates = find_candidates(history);
  if (candidates.empty()) return;
  const TestTimelines timelines(history);
  std::vector<FlakyTest> tests;
  for (const TestKey& key : candidates) {
    if (host.cancelled()) return;
    const std::vector<Trial> all = timelines.trials(key);
    const FailingConditions conditions(history, key, all);
    std::vector<PassOrFlake> trials = passes_and_flakes(timelines, all, conditions);
    std::vector<PassOrFlake> flakes;
    std::ranges::copy_if(trials, std::back_inserter(flakes), [](const PassOrFlake& trial) { return trial.flake > 0; });
    if (!is_convincing(history, flakes)) continue;
    if (const Name platform = only_platform(history, flakes))
      std::erase_if(trials, [&](const PassOrFlake& trial) { return platform_of(history, trial) != platform; });
    FlakeRecord record(std::move(trials));
    tests.push_back({key, timelines.name(key), record.records(), std::move(record), conditions.causes(),
                     locations_of_flakes(history, all), all.back().record});
  }
  std::ranges::stable_sort(tests, std::greater(), [](const FlakyTest& test) { return test.records.size(); });
  std::vector<std::vector<FlakyTest>> groups = cluster(std::move(tests), are_one_problem);
  const auto emit = [&](const std::vector<FlakyTest>& group, Finding finding) {
    end_if_gone(history, group, finding);
    if (finding.resolved) finding.advice.clear();
    host.emit(finding);
  };
  for (const std::vector<FlakyTest>& group : join_by_message(groups))
    emit(group, describe_one_message(history, timelines, policy_, group));
  for (const std::vector<FlakyTest>& group : groups) emit(group, describe_group(history, timelines, policy_, group));
}

}  // namespace flakecast::flaky
