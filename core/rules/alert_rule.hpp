#pragma once

#include <flakecast/finding.hpp>

#include "rules/sentence.hpp"
#include "rules/threshold.hpp"

namespace flakecast::rules {

/// Makes findings from many records, or from retry sequences.
class AlertRule {
 public:
  static constexpr auto kKeys =
      std::to_array<std::string_view>({"id", "enabled", "when", "except", "among", "group_by", "window", "at_least",
                                       "severity", "kind", "role", "title", "advice"});

  explicit AlertRule(const RuleText& rule);

  const std::string& id() const { return id_; }
  const std::string& kind() const { return kind_; }
  std::vector<Finding> findings(const History& history, Matcher& matcher) const;

 private:
  using GroupKey = std::vector<std::string>;
  using Groups = std::map<GroupKey, std::vector<Observation>>;

  void read_group_by(const config::YamlNode& list);
  /// Only the groups that have a match.
  Groups observe(const History& history, Matcher& matcher) const;
  /// Every rule needs them, for its `total` and its `rate`.
  void add_misses(std::span<const RecordId> unmatched, const History& history, Groups& groups) const;
  /// The records that this one stands for: itself, or in a rule about sequences the tries that it ends, if any.
  std::vector<RecordId> tries_of(RecordId id, const History& history) const;
  std::optional<GroupKey> group_of(const RuleMatch& match) const;
  Subject subject_of(const GroupKey& key) const;
  std::vector<RecordId> evidence_for(const Observation& observation, const History& history) const;
  Finding describe(const GroupKey& key, std::span<const Observation> episode, const History& history) const;

  std::string id_;
  std::string kind_;
  Selector selector_;
  Threshold threshold_;
  std::optional<Condition> among_;
  std::vector<Variable> group_by_;
  Severity severity_ = Severity::warning;
  std::optional<Role> role_;
  Sentence title_;
  Sentence advice_;
};

}  // namespace flakecast::rules
