#include <CLI/CLI.hpp>
#include <cstring>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <fstream>

#include "cli/invocation.hpp"
#include "dashboard/html_report.hpp"
#include "report/json.hpp"

namespace flakecast {
namespace {

ExitStatus run_report(Invocation& call, const std::string& file) {
  const std::shared_ptr<const Snapshot> snapshot = Snapshot::take(call.engine());
  call.engine().settings().progress("writing the report");
  const HtmlReport report = html_report(*snapshot);
  std::ofstream out(file, std::ios::binary);
  if (!(out << report.html).flush()) throw Error("{}: it cannot be written: {}", file, std::strerror(errno));
  if (report.left_out) {
    call.engine().note(fmt::format("to keep the report small, {} left out; `flakecast serve` has them all",
                                   counted(report.left_out, "page was", "pages were")));
  }
  if (call.format() == Format::json) {
    write_names_json(call.out(), "written", {file});
  } else {
    call.page()->paragraph({{fmt::format("Wrote {}: {} in {} kB.", file, counted(report.pages, "page"),
                                         with_commas(report.html.size() / 1000))}});
  }
  return ExitStatus::done;
}

}  // namespace

void add_report_command(CLI::App& program, CommandLine& line) {
  const auto file = std::make_shared<std::string>();
  line.add_reader(program, "report", "Write the dashboard as one HTML file that works offline",
                  [file](Invocation& call) { return run_report(call, *file); })
      .add_option("--html", *file, "The file to write")
      ->type_name("FILE")
      ->required();
}

}  // namespace flakecast
