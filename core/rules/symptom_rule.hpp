#pragma once

#include <flakecast/finding.hpp>

#include "rules/selector.hpp"

namespace flakecast::rules {

/// Says what kind of flake a message shows, such as a time-out.
class SymptomRule {
 public:
  static constexpr auto kKeys = std::to_array<std::string_view>({"id", "enabled", "when", "reason", "advice"});

  explicit SymptomRule(const RuleText& rule);

  /// Nothing unless it fits more than half of the messages.
  std::optional<FlakeCause> symptom_of(const Table& table, std::span<const Name> messages, Matcher& matcher) const;

 private:
  std::string id_, reason_, advice_;
  std::vector<Pattern> patterns_;
};

/// What the finding's tests, or else its jobs, said in their latest flakes, as far as they said anything.
std::vector<Name> flake_messages(const History& history, const Finding& finding);

}  // namespace flakecast::rules
