#include <CLI/CLI.hpp>

#include "cli/shared_commands.hpp"

namespace flakecast::cli {

void add_incidents_commands(CLI::App& program, CommandLine& line) {
  CLI::App& group = add_shared(program, line, "incidents");
  group.description("List the open incidents, or act on one")->require_subcommand(0, 1);
  line.add_now_option(group);
  for (const char* action : {"ack", "mute", "unmute", "resolve"})
    line.add_now_option(add_shared(group, line, action, "id"));
}

}  // namespace flakecast::cli
