#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/invocation.hpp"
#include "mcp/server.hpp"
#include "serve/remote_server.hpp"

namespace flakecast::cli {
namespace {

ExitStatus run_mcp(Invocation& call) {
  const engine::Settings& settings = call.task().settings();
  if (std::ranges::count(settings.inputs, "-"))
    throw Error("standard input carries the protocol, so it cannot be an INPUT");
  std::optional<serve::RemoteServer> server;
  if (!call.server().empty()) server.emplace(call.server(), false);
  const mcp::RunCommand run = [&](engine::Task& task, const commands::Request& request) {
    if (server) return server->run(request, task).output;
    std::ostringstream out;
    commands::Call own(task, request, "", out);
    commands::checked_command(request).run(own);
    return std::move(out).str();
  };
  mcp::serve(std::cin, call.out(), call.task().engine(), run, FLAKECAST_VERSION);
  return ExitStatus::done;
}

}  // namespace

void add_mcp_command(CLI::App& program, CommandLine& line) {
  line.add_server_option(
      line.add_reader(program, "mcp", "Answer a coding agent over the Model Context Protocol", run_mcp));
}

}  // namespace flakecast::cli
