#include <CLI/CLI.hpp>

#include "cli/invocation.hpp"
#include "report/json.hpp"
#include "report/pages.hpp"

namespace flakecast {
namespace {

ExitStatus run_plugins_list(Invocation& call) {
  const std::vector<PluginEntry>& plugins = call.engine().plugins().all();
  if (call.format() == Format::json) {
    write_plugins_json(call.out(), plugins);
  } else {
    write_plugins(*call.page(), plugins);
  }
  return ExitStatus::done;
}

}  // namespace

void add_plugins_commands(CLI::App& program, CommandLine& line) {
  CLI::App& group = *program.add_subcommand("plugins", "Work with plugins")->require_subcommand(1);
  line.add(group, "list", "List the plugins that load, with their options", run_plugins_list);
}

}  // namespace flakecast
