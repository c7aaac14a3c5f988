#include <flakecast/error.hpp>

#include "cli/invocation.hpp"
#include "report/json.hpp"

namespace flakecast {

void add_export_command(CLI::App& program, CommandLine& line) {
  line.add_reader(program, "export", "Print everything as records, in JSON Lines", [](Invocation& call) {
    if (call.format() == Format::markdown) throw Error("export writes JSON Lines, and no Markdown");
    const TableBuilder records = call.engine().load(Engine::Extent::whole);
    write_records_json(call.out(), records.table());
    return ExitStatus::done;
  });
}

}  // namespace flakecast
