#include <CLI/CLI.hpp>
#include <flakecast/record_marks.hpp>
#include <flakecast/text.hpp>

#include "cli/invocation.hpp"
#include "cli/run_identity.hpp"
#include "engine/ingesting.hpp"
#include "engine/pushes.hpp"
#include "serve/remote_server.hpp"

namespace flakecast::cli {
namespace {

engine::Ingested push_inputs(Invocation& call, const RunIdentity& given) {
  serve::RemoteServer server(call.server());
  TableBuilder identity;
  Record job = identify_run(given, identity);
  if (job.run_id) job.finished_at = std::time(nullptr);
  identity.add(job);
  const Table table = identity.table();
  return server.push(engine::read_for_push(call.task(), table.raw()).table(), table);
}

engine::Ingested store_inputs(Invocation& call, const RunIdentity& given) {
  TableBuilder identity;
  Record job = identify_run(given, identity);
  engine::Task& task = call.task();
  // Which attempt such a job is shows only once its reports have been read.
  const bool reads_first = has_mark(identity.table(), job, mark::retried_in_place);
  if (job.run_id) {
    const Time stored = reads_first ? 0 : task.store(store::Access::write).finish_of(identity.table(), job);
    job.finished_at = stored ? stored : task.now();
  }
  identity.add(job);
  const Table table = identity.table();
  return reads_first ? engine::store_pushed(task, engine::read_for_push(task, table.raw()).table(), table)
                     : engine::ingest(task, &table.raw());
}

ExitStatus run_ingest(Invocation& call, const RunIdentity& given) {
  const engine::Ingested counts = call.server().empty() ? store_inputs(call, given) : push_inputs(call, given);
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
  const auto given = std::make_shared<RunIdentity>();
  CLI::App& command = line.add(program, "ingest", "Add records to the store, and do no more",
                               [given](Invocation& call) { return run_ingest(call, *given); });
  add_identity_options(command, *given);
  line.add_server_option_for_jobs(command);
  command.add_option("INPUT", line.arguments.inputs, "A file, a folder, or - for standard input")
      ->type_name("")
      ->required();
}

}  // namespace flakecast::cli
