#include <gmock/gmock.h>

#include <flakecast/error.hpp>
#include <mutex>
#include <random>

#include "history_builder.hpp"
#include "shipped_parameters.hpp"
#include "verdict/evidence/kinds/kind.hpp"
#include "verdict/packing.hpp"

namespace flakecast::verdict {
namespace {

class KeepsEverything final : public VerdictCache {
 public:
  Found find_or_claim(const CacheKey& key) override {
    const std::scoped_lock lock(mutex_);
    return {kept[key.fingerprint], leaves_all};
  }
  void keep(const CacheKey& key, PackedVerdicts verdicts) override {
    const std::scoped_lock lock(mutex_);
    kept[key.fingerprint] = std::move(verdicts);
  }

  std::map<uint64_t, PackedVerdicts> kept;
  bool leaves_all = false;

 private:
  std::mutex mutex_;
};

Verdicts verdicts_with(VerdictCache* cache, const History& history, const model::Clues& clues = {}) {
  return reach_verdicts(history, {shipped_parameters(),
                                  clues,
                                  {},
                                  [](std::string_view) { return false; },
                                  history::Mode::hindsight,
                                  false,
                                  cache});
}

std::vector<std::string> as_lines(const Verdicts& verdicts) {
  const auto of_weights = [](const Weights& w) {
    return fmt::format("{} {} {} {} {} {}", w.change, w.trunk, w.chance, w.blip, w.runner, w.pool);
  };
  std::vector<std::string> lines;
  for (const Verdict& job : verdicts.jobs) {
    const JobBasis& basis = verdicts.basis_of(job);
    lines.push_back(fmt::format("{} {} {} {} {} {} {} {} {}", job.record, to_string(job.cause), job.confidence,
                                job.p_retry_pass, of_weights(job.weights), from_abi(job.reason), from_abi(job.clue),
                                basis.test, basis.trust_in_stories));
    for (const KeptFact& fact : basis.facts) lines.emplace_back(fact.text);
  }
  for (const TestVerdict& test : verdicts.tests) {
    lines.push_back(fmt::format("{} {} {}", test.test, to_string(test.cause), of_weights(test.weights)));
    for (const evidence::Fact& fact : kinds::facts_of(verdicts.basis_of(test).counts)) lines.push_back(fact.text);
  }
  return lines;
}

/// Five repositories that are busy one after another, on the same machines.
GivenJob random_job(int run, std::mt19937& luck) {
  const std::string repo = fmt::format("acme/{}", std::min<int>(4, (run + luck() % 30) / 130));
  GivenJob job{.run = run,
               .outcome = luck() % 8 == 0 || run % 100 > 93 ? outcome::fail : outcome::pass,
               .pr = luck() % 2 ? run : 0,
               .runner = fmt::format("runner-{}", luck() % 2),
               .repo = repo,
               .pool = "shared"};
  if (luck() % 12 == 0) job.failing = {fmt::format("{}::test_{}", repo, luck() % 3)};
  return job;
}

std::vector<GivenJob> random_jobs(std::mt19937& luck) {
  std::vector<GivenJob> jobs;
  for (int run = 1; run < 650; ++run) jobs.push_back(random_job(run, luck));
  return jobs;
}

TEST(VerdictCache, GivesWhatWeighingWouldAfterAnyChange) {
  std::mt19937 luck(1);
  std::vector<GivenJob> jobs = random_jobs(luck);
  KeepsEverything cache;
  std::set<size_t> weighed;
  for (int step = 0; step < 60; ++step) {
    const GivenHistory given(jobs);
    const Verdicts cached = verdicts_with(&cache, given.history);
    ASSERT_EQ(as_lines(cached), as_lines(verdicts_with(nullptr, given.history))) << "step " << step;
    weighed.insert(cached.repositories_weighed);
    const auto changed = jobs.begin() + luck() % jobs.size();
    if (step % 3 == 0) {
      jobs.erase(changed);
    } else if (step % 3 == 1) {
      changed->outcome = changed->outcome == outcome::pass ? outcome::fail : outcome::pass;
    } else {
      changed->failing.push_back(fmt::format("a_test_that_comes_first_{}", 100 - step));
    }
  }
  EXPECT_THAT(weighed, testing::IsSupersetOf({2, 3, 5})) << "a change reaches its neighbours, and no further";
}

TEST(VerdictCache, WeighsNothingTwiceButForANewClue) {
  std::mt19937 luck(2);
  const GivenHistory given(random_jobs(luck));
  KeepsEverything cache;
  const Verdicts first = verdicts_with(&cache, given.history);
  EXPECT_EQ(first.repositories_weighed, 5);
  EXPECT_EQ(verdicts_with(&cache, given.history).repositories_weighed, 0);
  const model::Clues clues{{first.jobs.front().record, {{{cause::infra, 5000, "the disk is full"}, "disk"}}}};
  EXPECT_EQ(verdicts_with(&cache, given.history, clues).jobs.front().cause, cause::infra);
}

TEST(VerdictCache, WhatAnotherProcessNeverFinishesIsWeighedHere) {
  std::mt19937 luck(3);
  const GivenHistory given(random_jobs(luck));
  KeepsEverything cache;
  cache.leaves_all = true;
  EXPECT_EQ(as_lines(verdicts_with(&cache, given.history)), as_lines(verdicts_with(nullptr, given.history)));
}

TEST(VerdictCache, BytesThatAreCutShortAreAnError) {
  const GivenHistory given({{1, "test", outcome::fail}});
  Verdicts verdicts = verdicts_with(nullptr, given.history);
  const std::array<uint32_t, 1> reds{0};
  const std::string packed = *pack_verdicts(verdicts, given.history, reds);
  for (size_t size = 0; size < packed.size(); ++size)
    EXPECT_THROW(unpack_verdicts(packed.substr(0, size), given.history, reds, verdicts), Error) << size;
}

}  // namespace
}  // namespace flakecast::verdict
