#include "verdict/verdicts.hpp"

#include <flakecast/threads.hpp>

#include "verdict/replay.hpp"
#include "verdict/shared_observations.hpp"
#include "verdict/verdict_writer.hpp"

namespace flakecast::verdict {
namespace {

using Memory = decltype(Verdicts::memory);

/// A place for the verdict of each red and each failing test.
Verdicts empty_verdicts(const History& history, bool with_examples) {
  Verdicts verdicts;
  uint32_t tests = 0;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    if (history.links(id).verdict == kNone) continue;
    Verdict& verdict = verdicts.jobs.emplace_back();
    verdict.record = id;
    verdict.tests = {tests, static_cast<uint32_t>(failed_tests(history, history.record(id)).size())};
    tests += verdict.tests.count;
  }
  verdicts.job_bases.resize(verdicts.jobs.size());
  verdicts.tests.resize(tests);
  verdicts.test_bases.resize(tests);
  if (with_examples) verdicts.examples.resize(verdicts.jobs.size());
  return verdicts;
}

Memory write_with_hindsight(const Replay& replay, const learning::Learner& learner, std::span<const index::Red> reds,
                            Verdicts& verdicts) {
  Memory memory(std::min<size_t>(reds.size(), usable_cores()));
  for_each_in_parallel(memory.size(), [&](size_t piece) {
    VerdictWriter writer(learner, verdicts);
    for (size_t at = reds.size() * piece / memory.size(); at < reds.size() * (piece + 1) / memory.size(); ++at)
      writer.write(replay.context_of(reds[at]));
    memory[piece] = std::move(writer).finish();
  });
  return memory;
}

/// Fills the places of one repository's reds.
Memory weigh_repository(const index::Observations& seen, const learning::ShippedModels& shipped,
                        const VerdictRequest& request, Verdicts& verdicts) {
  Replay replay(seen, request.parameters);
  learning::Learner learner(seen, shipped, request.parameters);
  VerdictWriter blind_writer(learner, verdicts);
  replay.run([&](RecordId id) {
    learner.learn_from(id);
    const index::Red* red = seen.reds.find(id);
    if (red) learner.observe(replay.context_of(*red));
    if (red && request.mode == history::Mode::blind) blind_writer.write(replay.context_of(*red));
  });
  Memory memory;
  if (request.mode == history::Mode::hindsight) {
    replay.reweigh_with_hindsight();
    memory = write_with_hindsight(replay, learner, seen.reds.all(), verdicts);
  } else {
    memory.push_back(std::move(blind_writer).finish());
  }
  if (request.wants_examples) {
    for (const index::Red& red : seen.reds.all()) verdicts.examples[red.number_in_whole] = learner.example_of(red);
  }
  return memory;
}

}  // namespace

Verdicts reach_verdicts(const History& history, const VerdictRequest& request) {
  const std::vector<std::vector<RecordId>> repositories = history::records_by_repository(history);
  const index::SharedObservations shared = observe_shared(history, repositories, request);
  const learning::ShippedModels shipped = learning::shipped_models(request.parameters);
  Verdicts verdicts = empty_verdicts(history, request.wants_examples);
  std::vector<Memory> memory(repositories.size());
  for_each_in_parallel(repositories.size(), [&](size_t number) {
    const history::RepositoryHistory repository(history, repositories[number]);
    const index::Observations seen(repository, shared, request.clues, request.overrides, request.parameters);
    memory[number] = weigh_repository(seen, shipped, request, verdicts);
  });
  for (Memory& part : memory) std::ranges::move(part, std::back_inserter(verdicts.memory));
  return verdicts;
}

}  // namespace flakecast::verdict
