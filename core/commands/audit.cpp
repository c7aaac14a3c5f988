#include "commands/command.hpp"
#include "engine/advising.hpp"
#include "engine/analysing.hpp"
#include "engine/reading.hpp"
#include "report/advice_json.hpp"
#include "report/advice_pages.hpp"

namespace flakecast::commands {
namespace {

void run_audit(Call& call) {
  engine::Task& task = call.task();
  const analysis::Analysis hindsight = engine::judge(task, engine::load_history(task), history::Mode::hindsight);
  const advice::Audit audit = engine::audit_history(task, hindsight);
  if (call.wants_json()) {
    call.out() << report::audit_json(hindsight.history(), audit) << '\n';
  } else {
    report::write_audit(*call.page(), hindsight.history(), audit);
  }
}

}  // namespace

Command audit_command() {
  return {"audit",
          "Score the forecasts and excuses that flakecast would have made here",
          config::Right::read,
          {},
          run_audit};
}

}  // namespace flakecast::commands
