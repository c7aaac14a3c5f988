#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "cli/invocation.hpp"
#include "engine/checking.hpp"
#include "report/json.hpp"

namespace flakecast {
namespace {

ExitStatus run_check(Invocation& call) {
  Engine& engine = call.engine();
  const Config& config = engine.settings().config;
  if (config.file.empty() && !call.has_own_rules()) {
    throw Error("there is no flakecast.yaml here: name one with --config, or write one with `flakecast init`");
  }
  check_setup(engine);
  const std::vector<Problem>& problems = engine.diagnostics().problems;
  if (call.format() == Format::json) {
    std::vector<std::string> lines;
    lines.reserve(problems.size());
    for (const Problem& problem : problems) lines.push_back(to_string(problem));
    write_names_json(call.out(), "problems", lines);
  } else if (problems.empty()) {
    call.page()->paragraph({{fmt::format("All is in order: {} and {}.", counted(config.sources.size(), "source"),
                                         counted(config.sinks.size(), "sink")),
                             Tone::good}});
  }
  return problems.empty() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

void add_check_command(CLI::App& program, CommandLine& line) {
  line.add(program, "check", "Check the config, the rules and the plugins' options", run_check);
}

}  // namespace flakecast
