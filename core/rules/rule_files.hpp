#pragma once

#include "rules/selector.hpp"

namespace flakecast {

/// The sections of some rule files, gathered. An entry with the id of an earlier one has been applied to that one.
struct RuleFiles {
  /// Each path is a file, or a folder whose *.yaml and *.yml files are read in the order of their paths.
  explicit RuleFiles(const std::vector<std::filesystem::path>& paths);

  std::vector<RuleText> classify;
  std::vector<RuleText> alerts;
  std::vector<YamlNode> generic;
  std::vector<YamlNode> prefixes;
  std::vector<std::vector<YamlNode>> tests;  ///< by path

 private:
  void read(const YamlNode& root);
};

}  // namespace flakecast
