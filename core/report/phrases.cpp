#include "report/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <numeric>

namespace flakecast {

std::string chance(double probability) { return fmt::format("{:.0f}%", std::clamp(100 * probability, 1.0, 99.0)); }

Tone tone_of(Cause cause) {
  if (cause == cause::broken || cause == cause::inherited || cause == cause::upload) return Tone::bad;
  return cause == cause::flaky || cause == cause::infra ? Tone::warning : Tone::plain;
}

Span severity_label(Severity severity) {
  static constexpr std::array kTones{Tone::plain, Tone::warning, Tone::bad};
  return {std::string(to_string(severity)), kTones[static_cast<size_t>(severity)]};
}

Line reds_by_verdict(std::span<const uint64_t> counts) {
  std::vector<Cause> causes;
  for (size_t cause = 0; cause < counts.size(); ++cause) {
    if (counts[cause]) causes.push_back(static_cast<Cause>(cause));
  }
  if (causes.empty()) return {{"No job is red."}};
  std::ranges::sort(causes, std::greater(), [&](Cause cause) { return std::pair(counts[cause], -cause); });
  Line line{{counted(std::reduce(counts.begin(), counts.end()), "red job")}};
  for (const Cause cause : causes) {
    line.push_back({cause == causes.front() ? ": " : ", "});
    line.push_back({fmt::format("{} {}", with_commas(counts[cause]), to_string(cause)), tone_of(cause)});
  }
  line.push_back({"."});
  return line;
}

std::string run_phrase(const Table& table, const Record& record) {
  const std::string run = fmt::format("run {}", table.text(record.run_id));
  return record.attempt > 1 ? fmt::format("{}, attempt {}", run, record.attempt) : run;
}

}  // namespace flakecast
