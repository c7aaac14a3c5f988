#include <gmock/gmock.h>

#include "history_builder.hpp"
#include "shipped_parameters.hpp"
#include "verdict/evidence/flake_history.hpp"
#include "verdict/evidence/kinds/kind.hpp"
#include "verdict/evidence/machine_neighbours.hpp"
#include "verdict/replay.hpp"
#include "verdict/shared_observations.hpp"

namespace flakecast::verdict::evidence {
namespace {

bool nothing_is_generic(std::string_view /*line*/) { return false; }

/// The evidence about a history's reds, as of its end.
struct Weighed {
  explicit Weighed(const std::vector<GivenJob>& jobs)
      : given(jobs),
        repositories(history::records_by_repository(given.history)),
        repository(given.history, repositories.front()),
        shared(observe_shared(given.history, repositories,
                              {shipped_parameters(), {}, {}, nothing_is_generic, history::Mode::hindsight})),
        seen(repository, shared, {}, {}, shipped_parameters()),
        replay(seen, shipped_parameters()) {
    replay.run([](RecordId /*id*/) {});
    replay.reweigh_with_hindsight();
  }

  Context last_red() const { return replay.context_of(seen.reds.all().back()); }
  const Counts& counts() const { return last_red().beliefs.of(last_red().red.failures.front()).counts; }

  GivenHistory given;
  std::vector<std::vector<RecordId>> repositories;
  history::RepositoryHistory repository;
  index::SharedObservations shared;
  index::Observations seen;
  Replay replay;
};

std::vector<GivenJob> after_passes(const std::vector<GivenJob>& jobs,
                                   const std::vector<std::string>& names = {"test"}) {
  std::vector<GivenJob> all;
  for (int run = -30; run < 0; ++run) {
    for (const std::string& name : names) all.push_back({run, name});
  }
  all.insert(all.end(), jobs.begin(), jobs.end());
  return all;
}

TEST(Parameters, TheShippedFilesSetNothingThatIsNotUsed) {
  const GivenHistory given({{1, "test", outcome::fail}});
  const Verdicts verdicts =
      reach_verdicts(given.history, {shipped_parameters(), {}, {}, nothing_is_generic, history::Mode::hindsight});
  EXPECT_EQ(verdicts.jobs.size(), 1);
  std::set<std::string> rows;
  for (const std::string_view group : learning::kGroupNames) {
    rows.insert(fmt::format("fitted.{}.intercept", group));
    for (const std::string_view feature : kinds::feature_names())
      rows.insert(fmt::format("fitted.{}.{}", group, feature));
  }
  for (const auto& other : shipped_parameters().others()) EXPECT_TRUE(rows.contains(other.first)) << other.first;
}

TEST(SameCode, TellsRetriesFromPlatforms) {
  const Weighed weighed(
      after_passes({{1, "t (linux)", outcome::fail}, {1, "t (mac)"}, {.run = 1, .job = "t (linux)", .attempt = 2}},
                   {"t (linux)", "t (mac)"}));
  EXPECT_EQ(weighed.counts().retries_passed, 1);
  EXPECT_EQ(weighed.counts().platforms_passed, 1);
}

TEST(SameCode, ShardsAreNotPlatforms) {
  const Weighed job(after_passes({{1, "t (1/2)", outcome::fail}, {1, "t (2/2)"}}, {"t (1/2)", "t (2/2)"}));
  EXPECT_EQ(job.counts().platforms_passed, 0);
  const Weighed test(after_passes({{.run = 1, .job = "t (2/2)", .failing = {"x"}},
                                   {1, "t (1/2)"},
                                   {.run = 2, .job = "t (1/2)", .failing = {"x"}},
                                   {2, "t (2/2)"}},
                                  {"t (1/2)", "t (2/2)"}));
  EXPECT_EQ(test.counts().platforms_passed, 0);
}

TEST(OtherCommits, CountsTheFailuresAroundTheRed) {
  const Weighed weighed(after_passes(
      {{1, "test", outcome::fail}, {2, "test", outcome::fail}, {.run = 3, .outcome = outcome::fail, .pr = 7}}));
  EXPECT_EQ(weighed.counts().others_failed, 2);
  EXPECT_EQ(weighed.counts().trunk_failed, 2);
  EXPECT_EQ(weighed.counts().own_commits_failed, 0);
}

TEST(OwnCommits, CountsTheChangesPreviousFailure) {
  const Weighed weighed(after_passes(
      {{.run = 1, .outcome = outcome::fail, .pr = 7}, {2}, {.run = 3, .outcome = outcome::fail, .pr = 7}}));
  EXPECT_EQ(weighed.counts().own_commits_failed, 1);
  EXPECT_EQ(weighed.counts().others_failed, 0);
}

TEST(FlakeHistory, LeavesOutTheRedItself) {
  std::vector<GivenJob> jobs;
  for (int run = 1; run <= 40; ++run) {
    jobs.push_back({.run = run, .outcome = run % 10 ? outcome::pass : outcome::fail, .pr = run});
    if (run % 10 == 0) jobs.push_back({.run = run, .attempt = 2, .pr = run});
  }
  const Weighed weighed(jobs);
  const inference::ChanceEvidence flakes = observe_flakes(weighed.last_red(), weighed.last_red().red.failures.front());
  EXPECT_EQ(flakes.all.runs, 44);
  EXPECT_NEAR(flakes.all.flakes, 3, 0.3);
}

TEST(MachineNeighbours, CountsTheRunnersOwnJobs) {
  std::vector<GivenJob> jobs;
  for (int run = 1; run <= 60; ++run) {
    const bool on_bad = run % 3 == 0;
    jobs.push_back({.run = run,
                    .outcome = on_bad && run > 40 ? outcome::fail : outcome::pass,
                    .pr = run,
                    .runner = on_bad ? "bad" : "good"});
  }
  const Weighed weighed(jobs);
  MachineCount count;
  EXPECT_TRUE(observe_machine(weighed.last_red(), index::kRunner, count).is_enough);
  EXPECT_EQ(count.failed, 6);
  EXPECT_EQ(count.ran, 6);
}

}  // namespace
}  // namespace flakecast::verdict::evidence
