#include <CLI/CLI.hpp>

#include "cli/shared_commands.hpp"

namespace flakecast::cli {

void add_mark_command(CLI::App& program, CommandLine& line) {
  CLI::App& command = add_shared(program, line, "mark", "what");
  command.add_option("INPUT", line.arguments.inputs, "A history to look it up in, in place of the store")
      ->type_name("");
  command.get_option("--fixed")->excludes("--as");
  command.get_option("--attempt")->check(CLI::Range(1, 1'000'000));
  line.add_now_option(command);
  line.add_marks_option(command);
}

}  // namespace flakecast::cli
