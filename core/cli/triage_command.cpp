#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/invocation.hpp"
#include "cli/shared_commands.hpp"
#include "engine/triaging.hpp"

namespace flakecast::cli {
namespace {

struct TriageArguments {
  engine::TriageRequest request;
  bool features = false;
};

ExitStatus run_triage(Invocation& call, const TriageArguments& own) {
  if (std::ranges::count(own.request.passing, "-") + (own.request.log == "-") > 1)
    throw Error("only one log can come from standard input");
  if (!own.features)
    return run_shared(call,
                      {.command = "triage", .body = commands::logs_json(engine::read_logs(call.task(), own.request))});
  call.out() << engine::log_features(call.task(), own.request) << '\n';
  return ExitStatus::done;
}

}  // namespace

void add_triage_command(CLI::App& program, CommandLine& line) {
  const auto own = std::make_shared<TriageArguments>();
  CLI::App& command = line.add(program, "triage", commands::triage_command().summary,
                               [own](Invocation& call) { return run_triage(call, *own); });
  command.add_option("LOG", own->request.log, "A log, GitHub's zip of logs, or - for standard input")
      ->type_name("")
      ->required();
  command.add_option("--passing", own->request.passing, "A log of the same job when it passed; its lines are left out")
      ->type_name("LOG")
      ->allow_extra_args(false);
  command.add_flag("--features", own->features, "Print what the line model sees, as a table");
  line.add_now_option(command);
  line.add_server_option(command);
}

}  // namespace flakecast::cli
