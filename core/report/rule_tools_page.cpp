#include <fmt/core.h>

#include <flakecast/text.hpp>

#include "report/phrases.hpp"
#include "report/rule_tools.hpp"

namespace flakecast::report {
namespace {

void write_left_out(Page& page, size_t count, size_t shown) {
  if (count > shown)
    page.row({}, {{fmt::format("and {} more; --all shows them", with_commas(count - shown)), Tone::faint}});
}

void write_rule_matches(Page& page, const rules::RuleTrial& trial) {
  if (!trial.matches.empty()) page.heading("Rules");
  for (const auto& [rule, before, after] : trial.matches) {
    const std::string earlier = before ? fmt::format(", and {} before", with_commas(before)) : "";
    page.row({"matches", after ? Tone::good : Tone::faint},
             {{rule, Tone::strong}, {": " + counted(after, "record") + earlier}});
  }
}

void write_rejudged(Page& page, const rules::RuleTrial& trial, size_t most) {
  std::map<std::pair<Cause, Cause>, std::vector<RecordId>> moves;
  for (const RecordId red : trial.rejudged)
    moves[{trial.before.verdict_of(red)->cause, trial.after.verdict_of(red)->cause}].push_back(red);
  if (!moves.empty()) page.heading("Verdicts");
  for (const auto& [move, reds] : moves) {
    page.title({{counted(reds.size(), "red job") + " from "},
                {std::string(to_string(move.first)), tone_of(move.first)},
                {" to "},
                {std::string(to_string(move.second)), tone_of(move.second)}});
    for (const RecordId red : std::span(reds).last(std::min(reds.size(), most))) {
      const Record& record = trial.after.record(red);
      page.row({run_phrase(trial.after, record), Tone::faint},
               {{trial.after.job_title(record), Tone::strong, std::string(trial.after.text(record.url))},
                {fmt::format(": {}", from_abi(trial.after.verdict_of(red)->reason))}});
    }
    write_left_out(page, reds.size(), most);
  }
}

Line finding_gist(const model::ReportedFinding& finding) {
  return {{finding.title},
          {fmt::format(" ({}, {}, {})", to_string(finding.severity), finding.resolved ? "resolved" : "open",
                       counted(finding.records.size(), "record")),
           Tone::faint}};
}

void write_finding_changes(Page& page, const rules::RuleTrial& trial, size_t most) {
  if (!trial.findings.empty()) page.heading("Findings");
  for (const auto& [before, after] : std::span(trial.findings).first(std::min(trial.findings.size(), most))) {
    if (!before) {
      page.row({"new", Tone::warning}, finding_gist(*after));
    } else if (!after) {
      page.row({"gone", Tone::good}, finding_gist(*before));
    } else {
      page.row({"changed", Tone::strong}, finding_gist(*after));
      page.row({"from", Tone::faint}, finding_gist(*before));
    }
  }
  write_left_out(page, trial.findings.size(), most);
}

}  // namespace

void write_rule_check(Page& page, const RuleCheck& check) {
  for (const std::string& rule : check.untested) page.row({"untested", Tone::warning}, {{rule}});
  // Symptoms and patterns are checked, but not counted.
  const std::string checked =
      check.rules.empty() && !check.tests
          ? "the files"
          : fmt::format("{} and {}", counted(check.rules.size(), "rule"), counted(check.tests, "test"));
  page.paragraph({{fmt::format("No mistake in {}.", checked), Tone::good}});
}

void write_rule_trial(Page& page, const rules::RuleTrial& trial, bool all) {
  constexpr size_t kMostReds = 5;
  constexpr size_t kMostFindings = 20;
  page.paragraph(
      {{fmt::format("In {}, these rules change {} of {}, and {}.", counted(trial.after.records().size(), "record"),
                    with_commas(trial.rejudged.size()), counted(trial.after.verdicts().size(), "verdict"),
                    counted(trial.findings.size(), "finding"))}});
  write_rule_matches(page, trial);
  write_rejudged(page, trial, all ? SIZE_MAX : kMostReds);
  write_finding_changes(page, trial, all ? SIZE_MAX : kMostFindings);
}

}  // namespace flakecast::report
