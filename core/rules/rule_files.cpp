#include "rules/rule_files.hpp"

#include <algorithm>
#include <flakecast/text.hpp>

#include "rules/alert_rule.hpp"
#include "rules/classify_rule.hpp"
#include "rules/symptom_rule.hpp"

namespace flakecast::rules {
namespace {

namespace fs = std::filesystem;

std::vector<config::YamlNode> section_of(const config::YamlNode& map, std::string_view key) {
  const std::optional<config::YamlNode> list = map.find(key);
  return list ? list->items() : std::vector<config::YamlNode>();
}

void check_new_id(const config::YamlNode& entry, const std::vector<RuleText>& same_kind,
                  const std::vector<RuleText>& other_kind) {
  const config::YamlNode id = entry.at("id");
  if (id.text().empty() ||
      to_lower(id.text()).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
    throw id.error("an id is made of letters, digits, -, _ and .");
  }
  if (const auto existing = std::ranges::find(other_kind, id.text(), &RuleText::id); existing != other_kind.end()) {
    throw id.error(R"("{}" is a rule of the other section, at {})", id.text(), existing->body.place());
  }
  if (entry.find("when") || same_kind.empty()) return;
  std::vector<std::string_view> ids;
  ids.reserve(same_kind.size());
  for (const RuleText& rule : same_kind) ids.emplace_back(rule.id);
  throw id.error(R"(a new rule needs "when", and there is no rule "{}" to change; the nearest is "{}")", id.text(),
                 nearest_word(id.text(), ids));
}

void add_rules(const std::vector<config::YamlNode>& entries, config::YamlNode::Words keys, std::vector<RuleText>& rules,
               const std::vector<RuleText>& other_kind) {
  std::set<std::string> in_this_file;
  for (const config::YamlNode& entry : entries) {
    entry.allow_keys(keys);
    const config::YamlNode id = entry.at("id");
    if (!in_this_file.insert(id.text()).second) throw id.error(R"(the id "{}" is already in this file)", id.text());
    auto rule = std::ranges::find(rules, id.text(), &RuleText::id);
    if (rule == rules.end()) {
      check_new_id(entry, rules, other_kind);
      rule = rules.insert(rule, {id.text(), entry});
    } else {
      rule->body = rule->body.overlaid(entry);
    }
    std::ranges::copy(section_of(entry, "except"), std::back_inserter(rule->exceptions));
  }
}

}  // namespace

std::vector<fs::path> rule_files_at(const fs::path& path) try {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    const std::string extension = to_lower(entry->path().extension().string());
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (extension == ".yaml" || extension == ".yml") {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw Error("{}: it cannot be read: {}", path.string(), error.code().message());
}

std::vector<std::string> rule_ids_at(const fs::path& path) {
  std::vector<std::string> ids;
  for (const fs::path& file : rule_files_at(path)) {
    const config::YamlNode root = config::YamlNode::load(file);
    for (const std::string_view section : {"classify", "alerts"}) {
      for (const config::YamlNode& entry : section_of(root, section)) {
        if (std::ranges::find(ids, entry.at("id").text()) == ids.end()) ids.push_back(entry.at("id").text());
      }
    }
  }
  return ids;
}

RuleFiles::RuleFiles(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    tests.emplace_back();
    for (const fs::path& file : rule_files_at(path)) read(config::YamlNode::load(file));
  }
}

void RuleFiles::read(const config::YamlNode& root) {
  static constexpr auto kSections =
      std::to_array<std::string_view>({"classify", "alerts", "symptoms", "generic", "prefixes", "logs", "tests"});
  root.allow_keys(kSections);
  add_rules(section_of(root, "classify"), ClassifyRule::kKeys, classify, alerts);
  add_rules(section_of(root, "alerts"), AlertRule::kKeys, alerts, classify);
  add_rules(section_of(root, "symptoms"), SymptomRule::kKeys, symptoms, {});
  std::ranges::copy(section_of(root, "generic"), std::back_inserter(generic));
  std::ranges::copy(section_of(root, "prefixes"), std::back_inserter(prefixes));
  std::ranges::copy(section_of(root, "tests"), std::back_inserter(tests.back()));
}

}  // namespace flakecast::rules
