#include "verdict/evidence/unbroken_failures.hpp"

#include <ranges>

namespace flakecast::verdict::evidence {

UnbrokenFailures find_unbroken_failures(const Context& context, const Failure& failure) {
  const History& history = context.history();
  const size_t most = context.parameters.count("limits.failures_each_side"_p);
  const index::FailureHistory& own = context.seen.failures.history_of(failure);
  const auto passed = [&](RecordId id) {
    if (failure.test == kNone) return history.record(id).outcome == outcome::pass;
    const Occurrence* failed = own.in_record(id);
    return !failed || failed->recovered();
  };
  UnbrokenFailures stretch{0, context.horizon.end};
  for (const index::Site& site : own.results->sites) {
    if (!context.horizon.includes(site.since)) continue;
    const auto at = std::ranges::lower_bound(site.runs, context.red.record);
    auto before = std::span(site.runs.begin(), at) | std::views::reverse | std::views::take(most);
    auto after = std::span(at, site.runs.end()) | std::views::take(most);
    if (const auto pass = std::ranges::find_if(before, passed); pass != before.end())
      stretch.first = std::max(stretch.first, *pass + 1);
    if (const auto pass = std::ranges::find_if(after, passed); pass != after.end())
      stretch.end = std::min(stretch.end, *pass);
  }
  std::vector<uint32_t> changes;
  for (const Occurrence& other : context.occurrences(failure, most)) {
    if (!stretch.holds(other.record) || other.signature != failure.signature) continue;
    if (std::ranges::find(changes, other.change) == changes.end()) changes.push_back(other.change);
    if (changes.size() >= context.parameters.count("trunk.unbroken_changes"_p)) return stretch;
  }
  return {};
}

}  // namespace flakecast::verdict::evidence
