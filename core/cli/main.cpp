#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <flakecast/text.hpp>
#include <iostream>

#include "cli/invocation.hpp"
#include "cli/log.hpp"

namespace flakecast::cli {
namespace {

/// CLI11 says only that a command is required when one is mistyped.
std::string usage_mistake(CLI::App& program, const CLI::ParseError& error) {
  CLI::App* reached = &program;
  std::string path = program.get_name();
  while (!reached->get_subcommands().empty()) {
    reached = reached->get_subcommands().front();
    path.append(" ").append(reached->get_name());
  }
  std::vector<std::string_view> commands;
  for (const CLI::App* command : reached->get_subcommands({})) commands.emplace_back(command->get_name());
  const std::vector<std::string> unread = reached->remaining();
  std::string mistake = error.what();
  if (!commands.empty() && !unread.empty() && !unread.front().starts_with('-')) {
    mistake = fmt::format(R"(unknown command "{}"; the nearest is "{}")", unread.front(),
                          nearest_word(unread.front(), commands));
  }
  return fmt::format("{} (see {} --help)", mistake, path);
}

ExitStatus run_program(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  std::signal(SIGXFSZ, SIG_IGN);  // a file that may not grow is then an error like a full disk
  log_to_standard_error();

  CLI::App program("Says why CI jobs are red, and whether a re-run will fix them.", "flakecast");
  program.set_version_flag("--version", "flakecast " FLAKECAST_VERSION);
  program.require_subcommand(1);
  CommandLine line;
  add_scan_command(program, line);
  add_verdicts_command(program, line);
  add_explain_command(program, line);
  add_triage_command(program, line);
  add_hunt_command(program, line);
  add_gate_command(program, line);
  add_mark_command(program, line);
  add_quarantine_command(program, line);
  add_audit_command(program, line);
  add_report_command(program, line);
  add_export_command(program, line);
  add_ingest_command(program, line);
  add_serve_command(program, line);
  add_mcp_command(program, line);
  add_init_command(program, line);
  add_check_command(program, line);
  add_incidents_commands(program, line);
  add_alerts_commands(program, line);
  add_store_commands(program, line);
  add_plugins_commands(program, line);
  add_rules_commands(program, line);
  add_schema_command(program, line);
  add_manual_command(program);

  if (argc == 1) {
    std::cerr << program.help();
    return ExitStatus::failed;
  }
  // CLI11 would read into these words, and split one such as [a,b].
  if (std::string_view(argv[1]) == "hunt") {
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes != argv + argc) line.arguments.test_command.assign(dashes + 1, argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    spdlog::error("{}", printable(usage_mistake(program, error)));
    return ExitStatus::failed;
  }
  if (line.arguments.verbose) spdlog::set_level(spdlog::level::debug);
  return Invocation(line.arguments).run(line.chosen);
}

}  // namespace
}  // namespace flakecast::cli

int main(int argc, char** argv) try {
  return static_cast<int>(flakecast::cli::run_program(argc, argv));
} catch (const std::exception& error) {
  std::cerr << "flakecast: error: " << flakecast::printable(error.what()) << '\n';
  return static_cast<int>(flakecast::cli::ExitStatus::failed);
}
