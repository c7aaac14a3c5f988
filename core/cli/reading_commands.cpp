// explain, verdicts, audit and quarantine: a history in, and an answer out.
#include <CLI/CLI.hpp>
#include <filesystem>

#include "cli/shared_commands.hpp"

namespace flakecast::cli {

void add_explain_command(CLI::App& program, CommandLine& line) {
  CLI::App& command = add_shared(program, line, "explain", "what");
  command.get_option("WHAT")->check([](const std::string& what) {
    std::error_code ignored;
    const bool is_history = std::filesystem::is_regular_file(what, ignored) &&
                            (what.ends_with(".jsonl") || what.ends_with(".gz") || what.ends_with(".csv"));
    return is_history ? "name the run, pull request, test or finding first, and the history after it" : "";
  });
  line.add_history_options(command);
}

void add_verdicts_command(CLI::App& program, CommandLine& line) {
  line.add_history_options(add_shared(program, line, "verdicts"));
}

void add_audit_command(CLI::App& program, CommandLine& line) {
  line.add_history_options(add_shared(program, line, "audit"));
}

void add_quarantine_command(CLI::App& program, CommandLine& line) {
  CLI::App& command = add_shared(program, line, "quarantine");
  command.get_option("--only")->needs("--for");
  line.add_history_options(command);
}

}  // namespace flakecast::cli
