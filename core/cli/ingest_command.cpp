#include <CLI/CLI.hpp>
#include <flakecast/text.hpp>

#include "cli/invocation.hpp"
#include "engine/monitor.hpp"

namespace flakecast {
namespace {

ExitStatus run_ingest(Invocation& call) {
  const Ingested counts = Monitor(call.engine()).ingest();
  if (call.format() == Format::json) {
    call.out() << fmt::format(R"({{"read":{},"written":{}}})", counts.read, counts.written) << '\n';
  } else {
    call.page()->paragraph(
        {{fmt::format("Read {}; {} new or changed.", counted(counts.read, "record"), with_commas(counts.written))}});
  }
  return ExitStatus::done;
}

}  // namespace

void add_ingest_command(CLI::App& program, CommandLine& line) {
  CLI::App& command = line.add(program, "ingest", "Add records to the store, and do no more", run_ingest);
  command.parse_complete_callback([&line] { line.arguments.needs_store = true; });
  command.add_option("INPUT", line.arguments.inputs, "A file, a folder, or - for standard input")
      ->type_name("")
      ->required();
}

}  // namespace flakecast
