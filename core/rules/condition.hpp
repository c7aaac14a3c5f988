#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "rules/fields.hpp"
#include "rules/pattern.hpp"

namespace flakecast::rules {

/// Matches patterns against the texts of one table, each pair only once.
class Matcher {
 public:
  explicit Matcher(const LinePrefixes& prefixes) : prefixes_(prefixes) {}

  /// Prose is matched line by line, and the first line that matches gives the captures.
  const std::optional<Captures>& match(const Pattern& pattern, const Table& table, Name name, bool prose);

 private:
  struct Text {
    struct Try {
      const Pattern* pattern;
      uint32_t number;    ///< of the pattern
      uint32_t captures;  ///< where they are
    };

    std::vector<std::string_view> forms;  ///< of its lines
    std::vector<Try> tried;               ///< ascending by number
    size_t next = 0;                      ///< patterns mostly come in the order in which they came before
  };

  /// Where its captures are.
  uint32_t try_pattern(const Pattern& pattern, std::string_view whole, bool prose, Text& text);

  const LinePrefixes& prefixes_;
  std::unordered_map<const Pattern*, uint32_t> numbers_;  ///< in the order of their first use
  std::unordered_map<Name, Text> texts_;
  std::pair<Name, Text*> last_{};
  std::deque<std::optional<Captures>> captures_{std::nullopt};
};

/// The section of a rule file, which decides the fields that a rule may read.
enum class RuleKind { classify, alert };

/// A compiled `when`, `except` or `among`.
class Condition {
 public:
  /// Throws Error, with the place and the nearest valid word.
  Condition(const config::YamlNode& node, RuleKind kind);

  /// If it holds, adds what its named groups matched to `captures`.
  bool holds(const Candidate& candidate, Matcher& matcher, Captures& captures) const {
    return check_(candidate, matcher, captures);
  }

  bool reads(RuleField::Scope scope) const { return scopes_.contains(scope); }
  /// True if it asks about a test's tries, and so about tests that passed in the end too.
  bool reads_test_tries() const { return reads_test_tries_; }
  const std::set<std::string>& capture_names() const { return capture_names_; }

  using Check = std::function<bool(const Candidate&, Matcher&, Captures&)>;

 private:
  Check compile(const config::YamlNode& map);
  std::vector<Check> compile_each(const config::YamlNode& list);
  Check compile_entry(const config::YamlNode& key, const config::YamlNode& value);
  Check compile_field(const RuleField& field, const config::YamlNode& value);
  RuleField use_field(const config::YamlNode& key);

  RuleKind kind_;
  std::set<RuleField::Scope> scopes_;
  bool reads_test_tries_ = false;
  std::set<std::string> capture_names_;
  Check check_;
};

/// Throws Error at `place` if rules of this kind cannot read the field.
void require_readable(const RuleField& field, RuleKind kind, const config::YamlNode& place);

}  // namespace flakecast::rules
