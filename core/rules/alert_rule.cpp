#include "rules/alert_rule.hpp"

#include <fmt/format.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

namespace flakecast::rules {
namespace {

constexpr auto kFigureNames = std::to_array<std::string_view>({"count", "total", "rate", "streak", "window"});

std::string read_kind(const RuleText& rule) {
  if (const auto node = rule.body.find("kind")) {
    const std::string& kind = node->text();
    if (!kind.empty() && kind.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos) {
      return kind;
    }
    throw node->error(R"("kind" must be lower-case words joined by _)");
  }
  std::string kind = to_lower(rule.id);
  std::ranges::replace_if(kind, [](char c) { return c == '-' || c == '.'; }, '_');
  return kind;
}

}  // namespace

AlertRule::AlertRule(const RuleText& rule)
    : id_(rule.id),
      kind_(read_kind(rule)),
      selector_(rule, RuleKind::alert),
      threshold_(rule.body, selector_),
      title_(rule.body.at("title"), selector_, kFigureNames) {
  if (const auto node = rule.body.find("among")) among_.emplace(*node, RuleKind::alert);
  if (const auto node = rule.body.find("group_by")) read_group_by(*node);
  if (const auto node = rule.body.find("advice")) advice_ = Sentence(*node, selector_, kFigureNames);
  if (const auto node = rule.body.find("role")) role_ = static_cast<Role>(node->one_of(kRoleNames, "role"));
  if (const auto node = rule.body.find("severity")) {
    severity_ = static_cast<Severity>(node->one_of(kSeverityNames, "severity"));
  }
}

void AlertRule::read_group_by(const config::YamlNode& list) {
  for (const config::YamlNode& name : list.items()) {
    const Variable& variable = group_by_.emplace_back(selector_.variable(name.text(), name));
    if (threshold_.needs_misses() && (!variable.field || variable.field->scope != RuleField::Scope::record)) {
      throw name.error(R"(a rate or a streak cannot be grouped by "{}", which only matches have)", variable.name);
    }
  }
}

std::optional<AlertRule::GroupKey> AlertRule::group_of(const RuleMatch& match) const {
  GroupKey key;
  for (const Variable& variable : group_by_) key.push_back(variable.value(match));
  // Records that all lack a runner do not share one.
  if (!key.empty() && std::ranges::all_of(key, &std::string::empty)) return std::nullopt;
  return key;
}

std::vector<RecordId> AlertRule::tries_of(RecordId id, const History& history) const {
  for (const RuleField::Scope scope : {RuleField::Scope::sequence, RuleField::Scope::attempts}) {
    if (selector_.when().reads(scope)) return tries_ending_at(history, id, scope);
  }
  return {id};
}

AlertRule::Groups AlertRule::observe(const History& history, Matcher& matcher) const {
  Groups groups;
  std::vector<RecordId> unmatched;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    const Candidate candidate{history, &history, id};
    if (Captures unused; among_ && !among_->holds(candidate, matcher, unused)) continue;
    std::vector<RuleMatch> matches = selector_.matches(candidate, matcher);
    if (matches.empty() && is_decided(candidate.record())) unmatched.push_back(id);
    for (RuleMatch& match : matches) {
      const std::optional<GroupKey> key = group_of(match);
      if (!key) continue;
      std::vector<Observation>& group = groups[*key];
      if (group.empty() || group.back().id != id) group.push_back({id, time_of(candidate.record())});
      group.back().matches.push_back(std::move(match));
    }
  }
  if (!groups.empty()) add_misses(unmatched, history, groups);
  return groups;
}

void AlertRule::add_misses(std::span<const RecordId> unmatched, const History& history, Groups& groups) const {
  // Most records are in no group that has a match, and the names of one field show that without a look at any text.
  std::vector<std::pair<const RuleField*, tsl::robin_set<Name>>> names_in_groups;
  for (size_t part = 0; part < group_by_.size(); ++part) {
    const std::optional<RuleField>& field = group_by_[part].field;
    if (!field || !field->interned) continue;
    auto& names = names_in_groups.emplace_back(&*field, 0).second;
    for (const auto& group : groups) names.insert(history.find_name(group.first[part]));
  }
  for (const RecordId id : unmatched) {
    const RuleMatch miss{{history, &history, id}};
    const auto may_fit = [&](const auto& part) { return part.second.contains(part.first->interned(miss.candidate)); };
    if (!std::ranges::all_of(names_in_groups, may_fit) || tries_of(id, history).empty()) continue;
    const std::optional<GroupKey> key = group_of(miss);
    if (const auto group = key ? groups.find(*key) : groups.end(); group != groups.end())
      group->second.push_back({id, time_of(history.record(id))});
  }
  for (auto& group : groups) std::ranges::sort(group.second, {}, &Observation::id);
}

Subject AlertRule::subject_of(const GroupKey& key) const {
  // The built-in kinds hold these in lists, and one route should fit both.
  static const std::set<std::string_view> plural{"repo", "pool", "runner", "component", "platform"};
  Subject subject;
  for (size_t i = 0; i < key.size(); ++i) {
    if (key[i].empty()) continue;
    const std::string name = group_by_[i].name.substr(group_by_[i].name.find('.') + 1);
    if (plural.contains(name)) {
      subject[name + "s"] = std::vector{key[i]};
    } else {
      subject[name] = key[i];
    }
  }
  return subject;
}

std::vector<RecordId> AlertRule::evidence_for(const Observation& observation, const History& history) const {
  std::vector<RecordId> reds = tries_of(observation.id, history);
  std::erase_if(reds, [&](RecordId id) { return !is_red(history.record(id)); });
  if (reds.empty()) reds.push_back(observation.id);
  return reds;
}

Finding AlertRule::describe(const GroupKey& key, std::span<const Observation> episode, const History& history) const {
  Finding finding{.kind = kind_,
                  .key = fmt::format("{}\n{}", id_, fmt::join(key, "\n")),
                  .severity = severity_,
                  .subject = subject_of(key),
                  .role = role_};
  std::vector<RuleMatch> matches;
  size_t count = 0;
  size_t streak = 0;
  size_t longest = 0;
  for (const Observation& observation : episode) {
    streak = observation.matches.empty() ? 0 : streak + 1;
    if (streak == 0) continue;
    ++count;
    longest = std::max(longest, streak);
    std::ranges::copy(observation.matches, std::back_inserter(matches));
    std::ranges::copy(evidence_for(observation, history), std::back_inserter(finding.records));
  }
  const double rate = static_cast<double>(count) / episode.size();
  const Captures figures{{"count", with_commas(count)},
                         {"total", with_commas(episode.size())},
                         {"rate", percent(rate)},
                         {"streak", with_commas(longest)},
                         {"window", format_duration(threshold_.window)}};
  finding.title = title_.fill(matches, figures);
  finding.advice = advice_.fill(matches, figures);
  finding.details = {fmt::format("The rule {} matched {}.", id_, counted(count, "time"))};
  finding.figures = {{"count", count}, {"total", episode.size()}, {"rate", rate}, {"streak", longest}};
  return finding;
}

std::vector<Finding> AlertRule::findings(const History& history, Matcher& matcher) const {
  std::vector<Finding> found;
  for (const auto& [key, group] : observe(history, matcher)) {
    for (const auto [first, last] : threshold_.episodes(group)) {
      Finding& finding = found.emplace_back(describe(key, std::span(group).subspan(first, last - first + 1), history));
      const Time time = group[last].time;
      const bool streak_ended = threshold_.streak && last + 1 < group.size() && group[last + 1].matches.empty();
      finding.resolved = streak_ended || (time && history.now() - time > threshold_.window);
      if (finding.resolved) finding.advice.clear();
    }
  }
  return found;
}

}  // namespace flakecast::rules
