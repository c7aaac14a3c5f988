#include <fmt/format.h>

#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <map>

#include "report/pages.hpp"
#include "report/phrases.hpp"

namespace flakecast {
namespace {

Line attempt_title(const History& history, const Record& first_red) {
  std::vector<std::string> facts;
  for (const Name name : {first_red.repo, first_red.workflow, first_red.branch}) {
    if (name) facts.emplace_back(history.text(name));
  }
  if (time_of(first_red)) facts.push_back(format_minute(time_of(first_red)));
  Line line{{run_phrase(history, first_red), Tone::strong}};
  if (!facts.empty()) line.push_back({fmt::format(" ({})", fmt::join(facts, ", ")), Tone::faint});
  return line;
}

void write_test_verdicts(Page& page, const History& history, Array<TestVerdict> tests) {
  constexpr uint32_t kShown = 5;
  for (const TestVerdict& test : tests.slice({0, std::min(tests.size(), kShown)})) {
    page.row({}, {{history.test_title(test.test) + ": "},
                  {std::string(to_string(test.cause)), tone_of(test.cause)},
                  {fmt::format(", {} sure", chance(test.confidence)), Tone::faint}});
  }
  if (tests.size() > kShown) page.row({}, {{"and " + counted(tests.size() - kShown, "more test"), Tone::faint}});
}

void write_verdict(Page& page, const History& history, const VerdictLine& line) {
  const Verdict& verdict = *line.verdict;
  const Record& red = history.record(verdict.record);
  page.row({std::string(to_string(verdict.cause)), tone_of(verdict.cause)},
           {{history.job_title(red), Tone::strong, std::string(history.text(red.url))}});
  if (verdict.reason.size) page.row({}, {{std::string(from_abi(verdict.reason))}});
  std::vector<std::string> facts;
  if (verdict.cause != cause::unknown) facts.push_back(chance(verdict.confidence) + " sure");
  facts.push_back(chance(verdict.p_retry_pass) + " that a re-run passes");
  if (line.finding) facts.push_back("finding " + line.finding->id);
  page.row({}, {{fmt::to_string(fmt::join(facts, "; ")), Tone::faint}});
  write_test_verdicts(page, history, history.tests_of(verdict));
}

}  // namespace

void write_verdicts(Page& page, const History& history, std::span<const VerdictLine> lines) {
  // The attempts of runs, in the order of their first reds.
  std::vector<std::vector<VerdictLine>> attempts;
  std::map<std::pair<uint32_t, uint32_t>, size_t> positions;
  std::array<uint64_t, kCauseNames.size()> counts{};
  for (const VerdictLine& line : lines) {
    const RecordId red = line.verdict->record;
    const auto [position, is_new] =
        positions.try_emplace({history.links(red).run, history.record(red).attempt}, attempts.size());
    if (is_new) attempts.emplace_back();
    attempts[position->second].push_back(line);
    ++counts[line.verdict->cause];
  }
  for (const std::vector<VerdictLine>& attempt : attempts) {
    page.title(attempt_title(history, history.record(attempt.front().verdict->record)));
    for (const VerdictLine& line : attempt) write_verdict(page, history, line);
  }
  page.paragraph(reds_by_verdict(counts));
}

}  // namespace flakecast
