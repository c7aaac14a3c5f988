#include "verdict/repository_verdicts.hpp"

#include "model/parallel_work.hpp"
#include "verdict/replay.hpp"
#include "verdict/verdict_writer.hpp"

namespace flakecast::verdict {
namespace {

Verdicts::Memory write_with_hindsight(const Replay& replay, const learning::Learner& learner,
                                      std::span<const index::Red> reds, Verdicts& verdicts) {
  Verdicts::Memory memory(std::min<size_t>(reds.size(), usable_cores()));
  for_each_in_parallel(memory.size(), [&](size_t piece) {
    VerdictWriter writer(learner, verdicts);
    for (const size_t at : model::piece_of(reds.size(), memory.size(), piece))
      writer.write(replay.context_of(reds[at]));
    memory[piece] = std::move(writer).finish();
  });
  return memory;
}

}  // namespace

Verdicts::Memory weigh_repository(const index::Observations& seen, const learning::ShippedModels& shipped,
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
  Verdicts::Memory memory;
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

}  // namespace flakecast::verdict
