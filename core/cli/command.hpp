#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "commands/command.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace flakecast::cli {

class Invocation;

enum class ExitStatus {
  done = 0,
  refused = 1,  ///< a finding reached --fail-on, the gate refused, a fix is not proven, or a rule's test failed
  failed = 2,   ///< nothing could be done
  partial = 3,  ///< an input or a plugin failed, and the rest worked
};

using commands::Format;

/// The options that commands share, as they were typed.
struct Arguments {
  std::vector<std::string> inputs;
  std::vector<std::string> test_command;  ///< what follows `--` for `hunt`
  bool reads_history = false;
  bool sends_inputs = false;  ///< so they go with --server
  bool needs_store = false;   ///< so ./flakecast.yaml is read even with inputs
  bool reads_logs = true;
  std::string config;
  std::string store;
  std::string server;  ///< in place of a store
  std::string marks;
  std::vector<std::string> rules;
  std::vector<std::string> plugin_dirs;
  std::string since;
  std::string now;
  Format format = Format::text;
  bool verbose = false;
};

struct RunnerArguments {
  std::string kind;  ///< empty to tell it from the command
  std::chrono::seconds timeout = std::chrono::minutes(10);
};

/// An option that takes a duration, such as 90s.
CLI::Option* add_duration_option(CLI::App& command, const std::string& name, std::chrono::seconds& value,
                                 const std::string& help);

/// Where commands declare themselves. Parsing fills in `arguments` and `chosen`.
class CommandLine {
 public:
  using Action = std::function<ExitStatus(Invocation&)>;

  /// Adds a command with the shared options. The caller adds its own to the result.
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& summary, Action action);
  /// The same for a command that reads history, and so takes inputs and a stretch of time.
  CLI::App& add_reader(CLI::App& parent, const std::string& name, const std::string& summary, Action action);
  /// What `add_reader` adds, for a command whose own arguments come before the inputs.
  void add_history_options(CLI::App& command);
  void add_server_option(CLI::App& command);
  /// The same for a command whose inputs are new, and which needs a store or else a server that has one.
  void add_server_option_for_jobs(CLI::App& command);
  void add_now_option(CLI::App& command);
  void add_marks_option(CLI::App& command);
  /// For a command that runs tests: which runner it is, and how long one run may take.
  static void add_runner_options(CLI::App& command, RunnerArguments& runner);

  Arguments arguments;
  Action chosen;
};

void add_scan_command(CLI::App& program, CommandLine& line);
void add_verdicts_command(CLI::App& program, CommandLine& line);
void add_explain_command(CLI::App& program, CommandLine& line);
void add_triage_command(CLI::App& program, CommandLine& line);
void add_gate_command(CLI::App& program, CommandLine& line);
void add_hunt_command(CLI::App& program, CommandLine& line);
void add_mark_command(CLI::App& program, CommandLine& line);
void add_quarantine_command(CLI::App& program, CommandLine& line);
void add_audit_command(CLI::App& program, CommandLine& line);
void add_report_command(CLI::App& program, CommandLine& line);
void add_export_command(CLI::App& program, CommandLine& line);
void add_ingest_command(CLI::App& program, CommandLine& line);
void add_serve_command(CLI::App& program, CommandLine& line);
void add_mcp_command(CLI::App& program, CommandLine& line);
void add_init_command(CLI::App& program, CommandLine& line);
void add_check_command(CLI::App& program, CommandLine& line);
void add_incidents_commands(CLI::App& program, CommandLine& line);
void add_alerts_commands(CLI::App& program, CommandLine& line);
void add_store_commands(CLI::App& program, CommandLine& line);
void add_plugins_commands(CLI::App& program, CommandLine& line);
void add_rules_commands(CLI::App& program, CommandLine& line);
void add_schema_command(CLI::App& program, CommandLine& line);
void add_manual_command(CLI::App& program);

}  // namespace flakecast::cli
