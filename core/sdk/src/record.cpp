#include <algorithm>
#include <flakecast/record.hpp>
#include <flakecast/text.hpp>
#include <unordered_map>

namespace flakecast {

std::string_view to_string(Outcome outcome) {
  static constexpr auto words =
      std::to_array<std::string_view>({"unknown", "pass", "fail", "cancelled", "skipped", "queued", "running"});
  return words[static_cast<size_t>(outcome) < words.size() ? outcome : outcome::unknown];
}

std::optional<Outcome> parse_outcome(std::string_view word) {
  static const auto spellings = [] {
    std::unordered_map<std::string_view, Outcome> all;
    const auto add = [&](Outcome meaning, std::string_view words) {
      for (const std::string_view spelling : split(words, ' ')) all.emplace(spelling, meaning);
    };
    add(outcome::pass, "pass passed success succeeded successful ok green xpass xpassed");
    add(outcome::fail, "fail failed failure error errored broken red timed_out timedout timeout startup_failure");
    add(outcome::cancelled, "cancelled canceled aborted");
    add(outcome::skipped, "skip skipped ignored disabled not_run notrun xfail xfailed");
    add(outcome::queued, "queued pending waiting requested");
    add(outcome::running, "running in_progress");
    add(outcome::unknown, "unknown neutral stale action_required");
    all.emplace("", outcome::unknown);
    return all;
  }();
  if (const auto found = spellings.find(word); found != spellings.end()) return found->second;
  std::string key = to_lower(trim(word));
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '-'; }, '_');
  const auto found = spellings.find(key);
  return found == spellings.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace flakecast
