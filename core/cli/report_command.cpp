#include <CLI/CLI.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <fstream>

#include "cli/invocation.hpp"
#include "dashboard/html_report.hpp"
#include "model/whole_file.hpp"
#include "report/json.hpp"
#include "serve/snapshots.hpp"

namespace flakecast::cli {
namespace {

/// Someone who takes --html for a switch has named their history there.
void check_overwritable(const std::string& file) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent) || std::filesystem::is_empty(file)) return;
  std::string head(4096, ' ');
  std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
  if (!head.starts_with("<!DOCTYPE html>") || head.find("<title>flakecast</title>") == std::string::npos)
    throw Error("{} exists and is no earlier report, so it is left alone; --html names the file to write", file);
}

ExitStatus run_report(Invocation& call, const std::string& file) {
  check_overwritable(file);
  const std::shared_ptr<const dashboard::Snapshot> snapshot = serve::take_snapshot(call.task());
  call.task().settings().progress("writing the report");
  const dashboard::HtmlReport report = dashboard::html_report(*snapshot);
  model::write_whole_file(file, report.html);
  if (report.left_out) {
    call.task().add_note(fmt::format("to keep the report small, {} left out; `flakecast serve` has them all",
                                     counted(report.left_out, "page was", "pages were")));
  }
  if (call.format() == Format::json) {
    report::write_names_json(call.out(), "written", {file});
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

}  // namespace flakecast::cli
