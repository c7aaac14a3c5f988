#include "commands/command.hpp"
#include "engine/advising.hpp"
#include "engine/analysing.hpp"
#include "engine/reading.hpp"
#include "report/json.hpp"
#include "report/pages.hpp"

namespace flakecast::commands {
namespace {

void run_verdicts(Call& call) {
  const bool blind = call.flag("blind");
  if (call.flag("features") && !call.wants_json()) throw Error("--features needs --format json");
  engine::Task& task = call.task();
  const engine::VerdictInputs inputs{.keeps_examples = call.flag("features")};
  const analysis::Analysis analysis =
      blind ? engine::judge(task, engine::load_history(task), history::Mode::blind, inputs)
            : engine::analyse_read_only(task, inputs);
  const History& history = analysis.history();
  const std::vector<report::VerdictLine> lines = report::select_verdicts(history, analysis.findings, call.text("run"));
  if (!call.wants_json()) {
    report::write_verdicts(*call.page(), history, lines);
    return;
  }
  std::optional<advice::Excuses> gate;
  if (blind) gate.emplace(analysis, task.config().gate);
  report::write_verdicts_json(call.out(), history, lines,
                              {.gate = gate ? &*gate : nullptr,
                               .features = call.flag("features") ? &analysis.verdicts() : nullptr,
                               .answers = !blind});
}

}  // namespace

Command verdicts_command() {
  return {"verdicts",
          "Say why each red job is red",
          config::Right::read,
          {{"blind", "Judge each job only by what was known when it finished", Parameter::Type::flag},
           {"features", "With --format json: add what the fitted model saw of each job", Parameter::Type::flag},
           {"run", "Show only the run with this id"}},
          run_verdicts};
}

}  // namespace flakecast::commands
