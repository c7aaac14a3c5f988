#include "rules/pattern.hpp"

#include <re2/re2.h>

#include <flakecast/text.hpp>

namespace flakecast::rules {

Pattern::Pattern(const config::YamlNode& node, Reach reach)
    : regex_(std::make_shared<RE2>(node.text(), RE2::Quiet)),
      whole_(reach == Reach::whole && !node.text().starts_with('^') && !node.text().starts_with("(?i)^") &&
             !node.text().ends_with('$')) {
  if (node.text().empty()) throw node.error("a pattern cannot be empty");
  if (!regex_->ok()) throw node.error("this is no valid RE2 pattern: {}", regex_->error());
}

std::optional<Captures> Pattern::match(std::string_view text) const {
  if (whole_ && text == regex_->pattern()) return Captures();
  // Nearly every line fails to match, and that is quickest to find out without the groups.
  const RE2::Anchor anchor = whole_ ? RE2::ANCHOR_BOTH : RE2::UNANCHORED;
  if (!regex_->Match(text, 0, text.size(), anchor, nullptr, 0)) return std::nullopt;
  const auto& names = regex_->NamedCapturingGroups();
  std::vector<re2::StringPiece> groups(names.empty() ? 0 : regex_->NumberOfCapturingGroups() + 1);
  if (!groups.empty()) regex_->Match(text, 0, text.size(), anchor, groups.data(), groups.size());
  Captures captures;
  for (const auto& [name, index] : names) {
    if (!groups[index].empty()) captures.emplace(name, std::string(groups[index]));
  }
  return captures;
}

std::string_view Pattern::strip_from(std::string_view text) const {
  re2::StringPiece rest(text);
  return RE2::Consume(&rest, *regex_) ? text.substr(text.size() - rest.size()) : text;
}

std::vector<std::string> Pattern::capture_names() const {
  std::vector<std::string> names;
  for (const auto& group : regex_->NamedCapturingGroups()) names.push_back(group.first);
  return names;
}

void LinePrefixes::add_forms(std::string_view line, std::vector<std::string_view>& forms) const {
  forms.push_back(trim(line));
  for (const Pattern& prefix : patterns) {
    const std::string_view rest = prefix.strip_from(forms.back());
    if (rest.size() != forms.back().size()) forms.push_back(trim(rest));
  }
}

}  // namespace flakecast::rules
