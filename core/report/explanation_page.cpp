#include <fmt/format.h>

#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <ranges>
#include <set>

#include "advice/run_explanation.hpp"
#include "advice/test_explanation.hpp"
#include "report/advice_pages.hpp"
#include "report/finding_entry.hpp"
#include "report/phrases.hpp"

namespace flakecast::report {
namespace {

constexpr size_t kRedsInFull = 10;
constexpr size_t kLogLinesShown = 5;
constexpr size_t kRowsShown = 10;

void write_rows(Page& page, const char* label, const std::vector<std::string>& sentences) {
  for (const std::string& sentence : sentences) page.row({std::exchange(label, ""), Tone::faint}, {{sentence}});
}

void write_rest(Page& page, size_t count, size_t shown) {
  if (count > shown) page.row({}, {{fmt::format("and {} more", with_commas(count - shown)), Tone::faint}});
}

Span job_link(const History& history, RecordId id) {
  return {history.job_title(history.record(id)), Tone::strong, std::string(history.text(history.record(id).url))};
}

/// "fail, fail, pass"
std::string tries_in_words(std::string_view letters) {
  std::vector<std::string_view> words;
  for (const char letter : letters)
    words.emplace_back(letter == 'P' ? "pass" : letter == 'F' ? "fail" : letter == 'C' ? "cancelled" : "no result");
  return letters.size() == 1 ? fmt::format("{}; not tried again", words[0]) : fmt::to_string(fmt::join(words, ", "));
}

void write_red(Page& page, const History& history, const advice::RedExplanation& red) {
  const Verdict& verdict = *red.verdict;
  const uint32_t attempt = history.record(verdict.record).attempt;
  page.title({verdict_label(verdict.cause),
              {": "},
              job_link(history, verdict.record),
              {attempt > 1 ? fmt::format(", attempt {}", attempt) : "", Tone::faint}});
  page.row({"Why", Tone::faint}, {{std::string(from_abi(verdict.reason))}});
  const Record& record = history.record(verdict.record);
  write_log_excerpt(page, history.text(record.log_excerpt), history.text(record.log_url), kLogLinesShown);
  if (verdict.text.line.size && !record.log_excerpt)
    page.row({"Says", Tone::faint}, {{.text = std::string(from_abi(verdict.text.line)), .verbatim = true}});
  write_test_verdicts(page, history, verdict, "Tests");
  page.row({"Tries", Tone::faint}, {{tries_in_words(history.letters(history.sequence_of(verdict.record)))}});
  write_rows(page, verdict.cause == cause::unknown ? "Seen" : "For", red.evidence.pro);
  write_rows(page, "Against", red.evidence.contra);
  page.row({"Odds", Tone::faint}, {{odds_of(verdict)}});
  if (red.finding)
    page.row({"Finding", Tone::faint}, {{.text = red.finding->id, .verbatim = true}, {", " + red.finding->title}});
  if (red.finding) write_owners(page, red.finding->owners);
}

void write_reds_in_brief(Page& page, const History& history, std::span<const advice::RedExplanation> reds) {
  for (const advice::RedExplanation& red : reds.first(std::min(reds.size(), kRowsShown))) {
    page.row(verdict_label(red.verdict->cause),
             {job_link(history, red.verdict->record), {fmt::format(": {}", from_abi(red.verdict->reason))}});
  }
  write_rest(page, reds.size(), kRowsShown);
}

void write_run_explanation(Page& page, const History& history, const advice::RunExplanation& explanation) {
  page.paragraph({{explanation.headline, Tone::strong}});
  for (const uint32_t run : explanation.runs) page.paragraph(attempt_title(history, advice::last_record(history, run)));
  const auto has_own_cause = [](const advice::RedExplanation& red) { return red.verdict->cause < cause::superseded; };
  const size_t in_full = std::min<size_t>(std::ranges::count_if(explanation.reds, has_own_cause), kRedsInFull);
  for (const advice::RedExplanation& red : std::span(explanation.reds).first(in_full)) write_red(page, history, red);
  if (in_full < explanation.reds.size()) {
    page.heading(in_full ? "Also red" : "Red");
    write_reds_in_brief(page, history, std::span(explanation.reds).subspan(in_full));
  }
  if (explanation.rerun.empty()) return;
  if (!explanation.reds.empty()) {
    page.heading("In earlier attempts");
    write_reds_in_brief(page, history, explanation.rerun);
    return;
  }
  for (const advice::RedExplanation& red :
       explanation.rerun | std::views::filter(has_own_cause) | std::views::take(kRedsInFull))
    write_red(page, history, red);
}

void write_runs(Page& page, const analysis::Analysis& analysis, const advice::LookupResult& found) {
  const advice::RunExplanation explanation =
      advice::explain_runs(analysis, advice::latest_runs(analysis.history(), found.runs));
  write_run_explanation(page, analysis.history(), explanation);
  std::vector<uint32_t> earlier = found.runs;
  std::erase_if(earlier, [&](uint32_t run) { return std::ranges::count(explanation.runs, run) > 0; });
  if (!earlier.empty()) page.heading("Earlier runs");
  for (const uint32_t run : std::views::reverse(earlier) | std::views::take(kRowsShown)) {
    page.row({std::string(analysis.history().text(advice::last_record(analysis.history(), run).run_id)), Tone::faint},
             {{advice::explain_runs(analysis, {run}).headline}});
  }
  write_rest(page, earlier.size(), kRowsShown);
}

Line run_line(const History& history, RecordId id) {
  const Record& record = history.record(id);
  Line line{{time_of(record) ? format_minute(time_of(record)) + ", " : "", Tone::faint},
            {history.job_title(record) + " in "},
            {run_phrase(history, record), Tone::plain, std::string(history.text(record.url))}};
  if (record.branch) line.push_back({fmt::format(" on {}", history.text(record.branch))});
  return line;
}

void write_test(Page& page, const analysis::Analysis& analysis, const TestTimelines& timelines, std::string_view name,
                std::string_view repo) {
  const History& history = analysis.history();
  const advice::TestOrJobExplanation explanation = advice::explain_test(analysis, timelines, name, repo);
  page.paragraph({{explanation.headline, Tone::strong}});
  page.title({{explanation.name, Tone::strong}});
  write_strip(page, explanation.strip());
  const char* label = "Says";
  const auto& messages = explanation.messages();
  for (const auto& [line, count] : messages | std::views::take(5)) {
    page.row({std::exchange(label, ""), Tone::faint}, {{.text = std::string(line), .verbatim = true},
                                                       {fmt::format(" ({})", counted(count, "time")), Tone::faint}});
  }
  for (const model::ReportedFinding* finding : explanation.findings) {
    if (!finding->resolved || finding->role == Role::flakiness) write_finding_in_full(page, *finding, history);
  }
  const std::vector<Trial> failures = explanation.failures();
  if (!failures.empty()) page.heading("Latest failures");
  for (const Trial& trial : std::views::reverse(failures) | std::views::take(kRowsShown))
    page.row(trial.recovered ? Span{"retried", Tone::warning} : verdict_label(trial.cause),
             run_line(history, trial.record));
  write_rest(page, failures.size(), kRowsShown);
}

void write_latest_reds(Page& page, const History& history, std::vector<RecordId> reds) {
  std::erase_if(reds, [&](RecordId id) { return !history.verdict_of(id); });
  if (!reds.empty()) page.heading("Latest reds");
  for (const RecordId id : std::views::reverse(reds) | std::views::take(kRowsShown)) {
    page.row(verdict_label(history.verdict_of(id)->cause), run_line(history, id));
    page.row({}, {{std::string(from_abi(history.verdict_of(id)->reason)), Tone::faint}});
  }
  write_rest(page, reds.size(), kRowsShown);
}

void write_job(Page& page, const analysis::Analysis& analysis, std::string_view job, std::string_view repo) {
  const History& history = analysis.history();
  const std::vector<RecordId> reds = advice::reds_of_job(history, job, repo);
  std::array<uint64_t, kCauseNames.size()> counts{};
  for (const RecordId id : reds) ++counts[history.verdict_of(id)->cause];
  const advice::TestOrJobExplanation explanation = advice::explain_job(analysis, job, repo);
  page.paragraph({{explanation.headline, Tone::strong}});
  page.title({{explanation.name, Tone::strong}});
  write_strip(page, explanation.strip());
  page.paragraph(reds_by_verdict(counts));
  for (const model::ReportedFinding* finding : explanation.findings) {
    if (!finding->resolved && finding->subject.contains("job")) write_finding_in_full(page, *finding, history);
  }
  write_latest_reds(page, history, reds);
}

void write_machine(Page& page, const analysis::Analysis& analysis, const advice::Machine& machine) {
  constexpr size_t kFindingsInFull = 3;
  const advice::MachineExplanation explanation = advice::explain_machine(analysis, machine);
  page.paragraph({{explanation.headline, Tone::strong}});
  page.title({{fmt::format("{} {}", machine.noun(), analysis.history().text(machine.name)), Tone::strong}});
  for (size_t shown = 0; const model::ReportedFinding* finding : explanation.findings | std::views::take(kRowsShown)) {
    !finding->resolved&& shown++ < kFindingsInFull ? write_finding_in_full(page, *finding, analysis.history())
                                                   : write_finding_in_brief(page, *finding);
  }
  write_rest(page, explanation.findings.size(), kRowsShown);
  write_latest_reds(page, analysis.history(), explanation.reds);
}

}  // namespace

void write_explanation(Page& page, const analysis::Analysis& analysis, const advice::LookupResult& found) {
  if (found.finding) {
    write_finding_in_full(page, *found.finding, analysis.history());
    write_latest_reds(page, analysis.history(), found.finding->records);
  } else if (found.machine) {
    write_machine(page, analysis, *found.machine);
  } else if (!found.repos.empty()) {
    const TestTimelines timelines(analysis.history());
    for (const std::string& repo : found.repos) {
      if (found.repos.size() > 1) page.heading(repo.empty() ? "In no named repository" : "In " + repo);
      found.job.empty() ? write_test(page, analysis, timelines, found.tests.front(), repo)
                        : write_job(page, analysis, found.job, repo);
    }
  } else if (!found.tests.empty()) {
    page.title({{fmt::format("{} fit. Name one for its whole history.", counted(found.tests.size(), "test"))}});
    const TestTimelines timelines(analysis.history());
    for (const std::string& name : found.tests | std::views::take(kRowsShown)) {
      page.row({"Test", Tone::faint}, {{name, Tone::strong}});
      page.row({}, {{advice::explain_test(analysis, timelines, name).headline}});
    }
    write_rest(page, found.tests.size(), kRowsShown);
  } else {
    write_runs(page, analysis, found);
  }
}

}  // namespace flakecast::report
