#pragma once

#include "rules/selector.hpp"

namespace flakecast::rules {

/// The file itself, or the *.yaml and *.yml files under a folder, in the order of their paths.
std::vector<std::filesystem::path> rule_files_at(const std::filesystem::path& path);

/// The rules that those files add or change.
std::vector<std::string> rule_ids_at(const std::filesystem::path& path);

/// The sections of some rule files, gathered. An entry with the id of an earlier one has been applied to that one.
struct RuleFiles {
  /// Each path is a file or a folder.
  explicit RuleFiles(const std::vector<std::filesystem::path>& paths);

  std::vector<RuleText> classify;
  std::vector<RuleText> alerts;
  std::vector<RuleText> symptoms;
  std::vector<config::YamlNode> generic;
  std::vector<config::YamlNode> prefixes;
  std::vector<std::vector<config::YamlNode>> tests;  ///< by path

 private:
  void read(const config::YamlNode& root);
};

}  // namespace flakecast::rules
