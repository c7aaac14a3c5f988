#include <flakecast/text.hpp>

#include "advice/lookup.hpp"
#include "commands/command.hpp"
#include "report/finding_entry.hpp"
#include "report/json_parts.hpp"

namespace flakecast::commands {
namespace {

constexpr size_t kFindingsInFull = 10;
constexpr size_t kMostFindings = 100;
constexpr size_t kEvidenceOfEach = 3;

void run_findings(Call& call) {
  const analysis::Analysis& analysis = call.analysis();
  const std::string repo = call.text("repo");
  advice::check_repo(analysis.history(), repo);
  std::vector<model::ReportedFinding> open;
  std::ranges::copy_if(analysis.findings, std::back_inserter(open), [&](const model::ReportedFinding& finding) {
    return !finding.resolved &&
           (repo.empty() || std::ranges::count(analysis::subject_texts(finding, "repos"), repo) > 0);
  });
  const std::span<const model::ReportedFinding> shown = std::span(open).first(std::min(open.size(), kMostFindings));
  if (call.wants_json()) {
    report::Json list = report::Json::array();
    for (const model::ReportedFinding& finding : shown)
      list.push_back(report::finding_json(finding, analysis.history(), kEvidenceOfEach));
    call.out() << report::json_text({{"total", open.size()}, {"findings", std::move(list)}}, 2) << '\n';
    return;
  }
  const auto page = call.page();
  page->paragraph(
      {{open.empty() ? "Nothing is open." : counted(open.size(), "finding is", "findings are") + " open."}});
  for (size_t at = 0; at < shown.size(); ++at) {
    if (at == kFindingsInFull) page->heading("Also open");
    at < kFindingsInFull ? report::write_finding_in_full(*page, shown[at], analysis.history())
                         : report::write_finding_in_brief(*page, shown[at]);
  }
}

}  // namespace

Command findings_command() {
  return {"findings",          "List the findings that are open, the gravest first",
          config::Right::read, {{"repo", "Only those of this repository"}},
          run_findings,        Needs::analysis};
}

}  // namespace flakecast::commands
