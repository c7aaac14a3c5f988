#include <fmt/core.h>

#include <flakecast/text.hpp>
#include <ranges>

#include "report/advice_pages.hpp"
#include "report/phrases.hpp"

namespace flakecast::report {
namespace {

void write_forecasts(Page& page, const advice::ForecastScore& score) {
  page.heading("Forecasts, against the re-runs that followed");
  if (!score.is_enough()) {
    page.paragraph({{fmt::format(
        "There are too few re-runs to score: {}, of which {} passed. It takes {}, with {} of "
        "each outcome.",
        score.reruns, score.passed, advice::ForecastScore::kLeastReruns, advice::ForecastScore::kLeastOfEach)}});
    return;
  }
  const std::string guess = percent(score.base_rate());
  page.row({"Re-runs", Tone::faint}, {{fmt::format("{}, of which {} passed", with_commas(score.reruns), guess)}});
  page.row({"AUC", Tone::faint}, {{fmt::format("{:.3f}", score.auc), Tone::strong},
                                  {fmt::format(", beside 0.500 for always guessing {}; higher is better", guess)}});
  page.row({"Brier", Tone::faint},
           {{fmt::format("{:.3f}", score.brier), Tone::strong},
            {fmt::format(", beside {:.3f} for always guessing {}; lower is better", score.base_brier(), guess)}});
  std::vector<std::vector<std::string>> rows{{"Forecast", "Re-runs", "Said", "Passed", "Base rate"}};
  for (const advice::ForecastScore::Band& band : score.bands) {
    rows.push_back({fmt::format("{:.0f}% to {:.0f}%", 100 * band.low, 100 * band.high), with_commas(band.reruns),
                    percent(band.forecast), percent(band.passed), guess});
  }
  page.table(rows);
}

void write_verdicts(Page& page, const advice::VerdictScore& score) {
  if (!score.settled()) return;
  const auto row = [&](std::string label, uint32_t part, uint32_t whole, std::string_view what) {
    if (!whole) return;
    page.row({std::move(label), Tone::faint},
             {{percent(static_cast<double>(part) / whole), Tone::strong},
              {fmt::format(": {} of {} {}", with_commas(part), with_commas(whole), what)}});
  };
  page.heading("Verdicts, against what happened next");
  row("Blamed", score.blamed, score.cleared, "failures that then passed on the same code were called broken");
  row("Excused", score.excused, score.own_faults, "that took a new commit were called flaky, inherited or infra");
  row("Unknown", score.silent, score.settled(), "got no answer");
  row("Sure, wrong", score.sure_wrong, score.sure, "verdicts of 90% or more proved wrong");
  if (score.own_fault_auc)
    page.row({"AUC", Tone::faint},
             {{fmt::format("{:.3f}", *score.own_fault_auc), Tone::strong}, {" for p_own_fault; 0.500 is chance"}});
}

Line excuses_line(const advice::ExcuseScore& score, std::string_view did) {
  if (!score.excused) return {{fmt::format("{} none.", did)}};
  const double real = score.real.size();
  return {{fmt::format("{} {}, of which ", did, counted(score.excused, "failed job"))},
          {fmt::format("{} proved real", with_commas(score.real.size())), Tone::strong},
          {fmt::format(" ({}{}). {} borne out, and {} never put to the test.", percent(real / score.excused),
                       real > 0 && score.borne_out && score.untested
                           ? fmt::format("; {} of those put to the test", percent(real / (real + score.borne_out)))
                           : "",
                       counted(score.borne_out, "was", "were"), counted(score.untested, "was", "were"))}};
}

}  // namespace

void write_audit(Page& page, const History& history, const advice::Audit& audit) {
  constexpr size_t kShown = 10;
  page.title({{audit.answer()}});
  page.paragraph({{fmt::format("Replayed {}, each judged only by what was known when it ended.",
                               counted(audit.failed_jobs, "failed job"))}});
  if (!audit.missing.empty()) page.heading("What would help most");
  for (const advice::MissingData& kind : audit.missing) {
    page.row({std::string(kind.name), Tone::faint},
             {{fmt::format("Missing for {}. {}", counted(kind.failed_jobs, "failed job"), kind.advice)}});
  }
  write_verdicts(page, audit.verdicts);
  write_forecasts(page, audit.forecasts);
  page.heading("Excuses");
  page.row({"Verdicts", Tone::faint}, excuses_line(audit.by_verdict, "flaky, inherited or infra excused"));
  page.row({"Gate", Tone::faint}, excuses_line(audit.by_gate, "would have let through"));
  page.paragraph(
      {{"A failure proved real if a person marked it as broken, or if its code never passed and the change's next "
        "commit did. That is not certain: an author may push again only to get a new run.",
        Tone::faint}});
  const auto& mistakes = audit.by_verdict.real;
  if (!mistakes.empty()) page.heading("The latest that proved real");
  for (const auto& [id, said] : std::views::reverse(mistakes) | std::views::take(kShown)) {
    const Record& record = history.record(id);
    const bool passed_gate = std::ranges::count(audit.by_gate.real, id, &advice::ExcuseScore::Mistake::record) > 0;
    page.row(verdict_label(said), {{history.job_title(record) + " in "},
                                   {run_phrase(history, record), Tone::plain, std::string(history.text(record.url))},
                                   {passed_gate ? " (the gate let it through)" : "", Tone::bad}});
  }
}

}  // namespace flakecast::report
