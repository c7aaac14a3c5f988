#include <fmt/core.h>

#include <flakecast/text.hpp>
#include <ostream>
#include <ranges>

#include "report/advice_pages.hpp"
#include "report/phrases.hpp"

namespace flakecast::report {
namespace {

/// Keeps a step's summary far below GitHub's limit of 1 MiB.
constexpr size_t kFailuresShown = 50;
constexpr size_t kLongestName = 500;
/// GitHub shows ten of each level for a step.
constexpr size_t kMostAnnotations = 10;

std::string command_value(std::string_view text, std::string_view also_escaped = {}) {
  std::string value;
  for (const char c : printable(shorten(text, 2 * kLongestName))) {
    const bool is_special = c == '%' || also_escaped.find(c) != std::string_view::npos;
    value += is_special ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return value;
}

}  // namespace

void write_gate(Page& page, const advice::GateResult& result) {
  page.paragraph({{result.headline(), Tone::strong}});
  for (const std::string& objection : result.objections) {
    if (result.headline().find(objection) == std::string::npos) page.row({"Also", Tone::bad}, {{objection}});
  }
  for (const std::string& remark : result.remarks) page.row({"Note", Tone::faint}, {{remark}});
  for (const advice::GateResult::Failure& failure : result.failures | std::views::take(kFailuresShown)) {
    const bool excused = failure.objection.empty();
    page.title({{excused ? "excused" : "refused", excused ? Tone::good : Tone::bad},
                {": "},
                {shorten(failure.test, kLongestName), Tone::strong}});
    if (!excused) page.row({"Because", Tone::faint}, {{failure.objection}});
    if (!failure.line.empty())
      page.row({"Says", Tone::faint}, {{.text = shorten(failure.line, kLongestName), .verbatim = true}});
    if (excused && failure.retries) page.row({"Verdict", Tone::faint}, {{"flaky: " + failure.reason}});
    // The verdict is from before the retries.
    if (failure.retries || failure.verdict == to_string(cause::unknown)) continue;
    page.row({"Verdict", Tone::faint}, {{fmt::format("{}, {} sure{}{}", failure.verdict, chance(failure.confidence),
                                                     failure.reason.empty() ? "" : ": ", failure.reason)}});
  }
  if (result.failures.size() > kFailuresShown)
    page.paragraph({{fmt::format("And {} more.", with_commas(result.failures.size() - kFailuresShown))}});
}

void write_gate_annotations(std::ostream& out, const advice::GateResult& result) {
  std::map<std::string_view, size_t> written;
  const auto annotate = [&](std::string_view level, std::string_view title, std::string_view file,
                            std::string_view message) {
    if (++written[level] > kMostAnnotations) return;
    out << fmt::format("::{} title={}{}::{}\n", level, command_value(title, ":,"),
                       file.empty() ? "" : ",file=" + command_value(file, ":,"), command_value(message));
  };
  for (const std::string& objection : result.objections) annotate("error", "flakecast gate", {}, objection);
  for (const advice::GateResult::Failure& failure : result.failures) {
    const bool excused = failure.objection.empty();
    annotate(excused ? "warning" : "error", failure.test, failure.file,
             excused ? fmt::format("Excused as {}: {}", failure.verdict, failure.reason)
                     : fmt::format("Not excused: {}. {}", failure.objection, failure.line));
  }
}

}  // namespace flakecast::report
