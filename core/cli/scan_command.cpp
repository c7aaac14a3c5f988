#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/invocation.hpp"
#include "engine/analysing.hpp"
#include "engine/reading.hpp"
#include "engine/scanning.hpp"
#include "report/json.hpp"
#include "report/pages.hpp"

namespace flakecast::cli {
namespace {

struct ScanArguments {
  std::string fail_on;
  std::vector<std::string> detectors;
  bool all = false;
  bool dry_run = false;
};

ExitStatus run_scan(Invocation& call, const ScanArguments& own) {
  engine::Task& task = call.task();
  // With only some of the findings, the incidents of the others would end.
  const bool tracks = task.has_store() && own.detectors.empty();
  const engine::ScanOutcome round =
      !tracks       ? engine::ScanOutcome{engine::analyse(task, engine::load_history(task), own.detectors)}
      : own.dry_run ? engine::scan_as_dry_run(task)
                    : engine::scan_and_send(task);
  const analysis::Analysis& analysis = round.analysis;
  const report::ScanResult result{analysis.history(), analysis.findings, task.diagnostics(),
                                  tracks ? &round.alerts : nullptr, own.dry_run};
  if (call.format() == Format::json) {
    report::write_scan_json(call.out(), result);
  } else {
    report::write_scan(*call.page(), result, own.all);
  }
  call.diagnostics_are_in_output();

  const std::optional<Severity> limit = parse_severity(own.fail_on);
  const auto reaches_limit = [&](const Finding& finding) { return !finding.resolved && finding.severity >= *limit; };
  return limit && std::ranges::any_of(analysis.findings, reaches_limit) ? ExitStatus::refused : ExitStatus::done;
}

}  // namespace

void add_scan_command(CLI::App& program, CommandLine& line) {
  const auto own = std::make_shared<ScanArguments>();
  CLI::App& command =
      line.add_reader(program, "scan", "Find the causes of red jobs; with a store, also keep them and alert",
                      [own](Invocation& call) { return run_scan(call, *own); });
  command
      .add_option("--fail-on", own->fail_on, "Exit with 1 if an open finding is this grave: info, warning or critical")
      ->type_name("SEVERITY")
      ->check(CLI::IsMember(std::vector<std::string>(kSeverityNames.begin(), kSeverityNames.end())).description(""));
  command.add_flag("--dry-run", own->dry_run, "Show what would be sent, and change nothing");
  command
      .add_option("--detector", own->detectors,
                  "Show only what this detector or rule finds, and store and send nothing; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_flag("--all", own->all, "Show every finding in full");
}

}  // namespace flakecast::cli
