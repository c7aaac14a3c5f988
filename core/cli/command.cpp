#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <flakecast/time.hpp>

namespace flakecast::cli {

CLI::App& CommandLine::add(CLI::App& parent, const std::string& name, const std::string& summary, Action action) {
  CLI::App& command = *parent.add_subcommand(name, summary);
  command.callback([this, &command, action = std::move(action)] {
    if (command.get_subcommands().empty()) chosen = action;
  });
  command.add_option("--config", arguments.config, "The config; with no INPUT, ./flakecast.yaml")->type_name("FILE");
  command.add_option("--db", arguments.store, "The store, in place of the config's")->type_name("PATH|URL");
  command.add_option("--rules", arguments.rules, "A file or folder of rules, on top of the shipped ones")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command.add_option("--plugin-dir", arguments.plugin_dirs, "A further folder of plugins")
      ->type_name("DIR")
      ->allow_extra_args(false);
  const auto set_format = [this](const std::string& word) {
    arguments.format = word == "json" ? Format::json : word == "markdown" ? Format::markdown : Format::text;
  };
  command.add_option_function<std::string>("--format", set_format, "text (the default), json or markdown")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"text", "json", "markdown"}).description(""));
  command.add_flag("-v,--verbose", arguments.verbose, "Also log what plugins say for debugging");
  return command;
}

CLI::App& CommandLine::add_reader(CLI::App& parent, const std::string& name, const std::string& summary,
                                  Action action) {
  CLI::App& command = add(parent, name, summary, std::move(action));
  add_history_options(command);
  return command;
}

void CommandLine::add_history_options(CLI::App& command) {
  command.parse_complete_callback([this] { arguments.reads_history = true; });
  command.add_option("INPUT", arguments.inputs, "A file, a folder, or - for standard input")->type_name("");
  command
      .add_option("--since", arguments.since, "Leave out what finished before this time, or longer ago than 14d, say")
      ->type_name("WHEN");
  add_now_option(command);
  add_marks_option(command);
}

void CommandLine::add_server_option_for_jobs(CLI::App& command) {
  command.parse_complete_callback([this] {
    arguments.sends_inputs = true;
    arguments.needs_store = arguments.server.empty();
  });
  add_server_option(command);
}

void CommandLine::add_server_option(CLI::App& command) {
  command
      .add_option("--server", arguments.server, "A `serve` to use in place of a store; its token is FLAKECAST_TOKEN")
      ->type_name("URL")
      ->excludes("--db");
}

void CommandLine::add_marks_option(CLI::App& command) {
  command
      .add_option("--marks", arguments.marks,
                  "The verdicts that people have overruled; by default flakecast-marks.yaml")
      ->type_name("FILE");
}

void CommandLine::add_now_option(CLI::App& command) {
  command
      .add_option("--now", arguments.now,
                  "Act as of this time; by default the clock's, or without a store the newest record's")
      ->type_name("TIME");
}

void CommandLine::add_runner_options(CLI::App& command, RunnerArguments& runner) {
  command.add_option("--for", runner.kind, "pytest or gtest, where the command does not show which it is")
      ->type_name("RUNNER")
      ->check(CLI::IsMember({"pytest", "gtest"}).description(""));
  add_duration_option(command, "--timeout", runner.timeout, "For one run of the command; 10m by default");
}

CLI::Option* add_duration_option(CLI::App& command, const std::string& name, std::chrono::seconds& value,
                                 const std::string& help) {
  const auto set = [&value, name](const std::string& text) {
    const int64_t seconds = parse_duration(text).value_or(0);
    if (seconds < 1 || seconds > 365 * kDay) throw CLI::ValidationError(name, "expected a duration such as 90s or 5m");
    value = std::chrono::seconds(seconds);
  };
  return command.add_option_function<std::string>(name, set, help)->type_name("DURATION");
}

}  // namespace flakecast::cli
