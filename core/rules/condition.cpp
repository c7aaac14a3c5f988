#include "rules/condition.hpp"

#include <algorithm>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <limits>

namespace flakecast::rules {
namespace {

using Check = Condition::Check;

Check all_hold(std::vector<Check> checks) {
  if (checks.size() == 1) return std::move(checks.front());
  return [checks = std::move(checks)](const Candidate& candidate, Matcher& matcher, Captures& captures) {
    Captures own;
    const bool held = std::ranges::all_of(checks, [&](const Check& check) { return check(candidate, matcher, own); });
    if (held) captures.merge(own);
    return held;
  };
}

Check any_holds(std::vector<Check> checks) {
  if (checks.size() == 1) return std::move(checks.front());
  return [checks = std::move(checks)](const Candidate& candidate, Matcher& matcher, Captures& captures) {
    return std::ranges::any_of(checks, [&](const Check& check) { return check(candidate, matcher, captures); });
  };
}

Check negated(Check check) {
  return [check = std::move(check)](const Candidate& candidate, Matcher& matcher, Captures& /*captures*/) {
    Captures unused;
    return !check(candidate, matcher, unused);
  };
}

template <class Predicate>
Check plain_check(Predicate predicate) {
  return [predicate = std::move(predicate)](const Candidate& candidate, Matcher&, Captures&) {
    return predicate(candidate);
  };
}

Check pattern_check(const RuleField& field, const Pattern& pattern) {
  return [field, pattern](const Candidate& candidate, Matcher& matcher, Captures& captures) {
    const auto keep = [&](const std::optional<Captures>& found) {
      if (found) captures.insert(found->begin(), found->end());
      return found.has_value();
    };
    if (!field.interned) {
      const std::string text = field.text(candidate);
      return !text.empty() && keep(pattern.match(text));
    }
    const Name name = field.interned(candidate);
    return name && keep(matcher.match(pattern, candidate.table, name, field.type == RuleField::Type::prose));
  };
}

double read_bound(const RuleField& field, const config::YamlNode& node) {
  if (field.type == RuleField::Type::time) return node.time();
  if (field.type == RuleField::Type::duration && parse_duration(node.text())) return node.duration();
  return node.number();
}

Check range_check(const RuleField& field, const config::YamlNode& node) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"at_least", "at_most"});
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();
  if (node.is_map()) {
    node.allow_keys(kKeys);
    if (const auto bound = node.find("at_least")) least = read_bound(field, *bound);
    if (const auto bound = node.find("at_most")) most = read_bound(field, *bound);
    if (least > most) throw node.error(R"("at_least" is more than "at_most")");
  } else {
    least = most = read_bound(field, node);
  }
  return plain_check([read = field.numeric, least, most](const Candidate& candidate) {
    const std::optional<double> value = read(candidate);
    return value && *value >= least && *value <= most;
  });
}

std::vector<config::YamlNode> some_items(const config::YamlNode& list) {
  std::vector<config::YamlNode> items = list.items();
  if (items.empty()) throw list.error("this needs a value");
  return items;
}

}  // namespace

const std::optional<Captures>& Matcher::match(const Pattern& pattern, const Table& table, Name name, bool prose) {
  if (!last_.second || last_.first != name) last_ = {name, &texts_[name]};
  Text& text = *last_.second;
  const auto is_next = [&] { return text.next < text.tried.size() && text.tried[text.next].pattern == &pattern; };
  if (!is_next()) {
    const uint32_t number = numbers_.try_emplace(&pattern, numbers_.size()).first->second;
    const auto place = std::ranges::lower_bound(text.tried, number, {}, &Text::Try::number);
    text.next = place - text.tried.begin();
    if (!is_next()) text.tried.insert(place, {&pattern, number, try_pattern(pattern, table.text(name), prose, text)});
  }
  return captures_[text.tried[text.next++].captures];
}

uint32_t Matcher::try_pattern(const Pattern& pattern, std::string_view whole, bool prose, Text& text) {
  std::optional<Captures> found = prose ? std::nullopt : pattern.match(whole);
  if (prose && text.forms.empty()) {
    for (const std::string_view line : split(whole, '\n')) prefixes_.add_forms(line, text.forms);
  }
  for (auto form = text.forms.begin(); prose && !found && form != text.forms.end(); ++form)
    found = pattern.match(*form);
  if (!found) return 0;
  captures_.push_back(std::move(found));
  return captures_.size() - 1;
}

void require_readable(const RuleField& field, RuleKind kind, const config::YamlNode& place) {
  if (kind == RuleKind::classify && field.scope != RuleField::Scope::record && field.scope != RuleField::Scope::test) {
    throw place.error(R"(only "alerts" can read "{}": a clue is given before it is known)", field.key);
  }
}

Condition::Condition(const config::YamlNode& node, RuleKind kind) : kind_(kind), check_(compile(node)) {}

Check Condition::compile(const config::YamlNode& map) {
  std::vector<Check> checks;
  for (const auto& [key, value] : map.entries()) checks.push_back(compile_entry(key, value));
  if (checks.empty()) throw map.error("a condition needs a field, such as {{job: build}}");
  return all_hold(std::move(checks));
}

std::vector<Check> Condition::compile_each(const config::YamlNode& list) {
  std::vector<Check> checks;
  for (const config::YamlNode& item : some_items(list)) checks.push_back(compile(item));
  return checks;
}

Check Condition::compile_entry(const config::YamlNode& key, const config::YamlNode& value) {
  const std::string& word = key.text();
  if (word == "all") return all_hold(compile_each(value));
  if (word == "any") return any_holds(compile_each(value));
  if (word == "not") return negated(any_holds(compile_each(value)));
  std::vector<Check> checks;
  if (word == "has") {
    for (const config::YamlNode& name : some_items(value)) {
      checks.push_back(plain_check([field = use_field(name)](const Candidate& c) { return !field.text(c).empty(); }));
    }
  } else if (word == "labels" || word == "context") {
    for (const auto& [label, patterns] : value.entries()) {
      checks.push_back(compile_field(*find_rule_field("labels." + label.text()), patterns));
    }
    if (checks.empty()) throw value.error("this needs a label, such as {{platform: linux}}");
  } else {
    checks.push_back(compile_field(use_field(key), value));
  }
  return all_hold(std::move(checks));
}

RuleField Condition::use_field(const config::YamlNode& key) {
  const std::optional<RuleField> field = find_rule_field(key.text());
  if (!field) {
    std::vector<std::string_view> words{"all", "any", "not", "has", "labels", "context"};
    for (const RuleField& known : rule_fields()) words.emplace_back(known.key);
    throw key.error(R"(unknown field "{}"; the nearest is "{}")", key.text(), nearest_word(key.text(), words));
  }
  require_readable(*field, kind_, key);
  scopes_.insert(field->scope);
  reads_test_tries_ = reads_test_tries_ || field->key == "test_tries";
  return *field;
}

Check Condition::compile_field(const RuleField& field, const config::YamlNode& value) {
  using Type = RuleField::Type;
  std::vector<Check> choices;
  for (const config::YamlNode& item : some_items(value)) {
    if (field.type == Type::name || field.type == Type::prose) {
      const Pattern pattern(item, field.type == Type::name ? Pattern::Reach::whole : Pattern::Reach::anywhere);
      for (std::string& name : pattern.capture_names()) capture_names_.insert(std::move(name));
      choices.push_back(pattern_check(field, pattern));
    } else if (field.type == Type::word) {
      const std::string_view word = field.words[item.one_of(field.words, field.key)];
      choices.push_back(plain_check([field, word](const Candidate& c) { return field.text(c) == word; }));
    } else if (field.type == Type::flag) {
      choices.push_back(
          plain_check([field, set = item.flag()](const Candidate& c) { return field.numeric(c).has_value() == set; }));
    } else {
      choices.push_back(range_check(field, item));
    }
  }
  return any_holds(std::move(choices));
}

}  // namespace flakecast::rules
