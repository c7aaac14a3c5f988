#include <CLI/CLI.hpp>

#include "cli/invocation.hpp"
#include "engine/advising.hpp"
#include "report/advice_json.hpp"
#include "report/advice_pages.hpp"

namespace flakecast {
namespace {

ExitStatus run_audit(Invocation& call) {
  Engine& engine = call.engine();
  const Analysis hindsight = engine.judge(engine.load(), Vantage::hindsight);
  const Audit audit = audit_history(engine, hindsight);
  if (call.format() == Format::json) {
    call.out() << audit_json(hindsight.history(), audit) << '\n';
  } else {
    write_audit(*call.page(), hindsight.history(), audit);
  }
  return ExitStatus::done;
}

}  // namespace

void add_audit_command(CLI::App& program, CommandLine& line) {
  line.add_reader(program, "audit", "Score the forecasts and excuses that flakecast would have made here", run_audit);
}

}  // namespace flakecast
