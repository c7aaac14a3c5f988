#include <CLI/CLI.hpp>

#include "cli/invocation.hpp"
#include "dispatch/router.hpp"
#include "engine/reading.hpp"
#include "engine/sinks.hpp"
#include "serve/service.hpp"

namespace flakecast::cli {
namespace {

ExitStatus run_serve(Invocation& call, const std::string& address) {
  call.out();  // ends the progress line, since the log takes its place
  // What would fail every scan fails the start instead.
  engine::Task trial(call.task().engine());
  engine::configure_sinks(trial, engine::SinkOptions::resolved);
  const dispatch::Router router(trial.settings().config.alerting);
  trial.marks();
  if (std::ranges::count(trial.settings().inputs, "-"))
    throw Error("serve reads its inputs again and again, so none can be -");
  if (trial.has_store() || !engine::has_history(trial)) {
    trial.store(store::Access::write);
  } else if (!trial.config().sinks.empty()) {
    throw Error(R"(alerts need a store: name one with --db, or as "store" in the config)");
  } else {
    engine::load_history(trial);
  }

  serve::serve(trial.settings(), address);
  return ExitStatus::done;
}

}  // namespace

void add_serve_command(CLI::App& program, CommandLine& line) {
  const auto address = std::make_shared<std::string>("127.0.0.1:8710");
  CLI::App& command = line.add(program, "serve", "Serve the dashboard and its API, and scan on the config's schedule",
                               [address](Invocation& call) { return run_serve(call, *address); });
  command.add_option("--listen", *address, "Where to listen; by default " + *address)->type_name("HOST:PORT");
  line.add_history_options(command);
  command.parse_complete_callback({});  // its store may start empty
}

}  // namespace flakecast::cli
