// What the YAML parser builds and the readers read. Private to this folder.
#pragma once

#include "config/yaml_node.hpp"

namespace flakecast::config {

struct YamlNode::Data {
  enum class Type { nothing, text, list, map };

  Type type = Type::nothing;
  std::shared_ptr<const std::filesystem::path> file{};
  int line = 1;
  int column = 1;
  std::string text{};
  std::vector<YamlNode> items{};
  std::vector<Entry> entries{};
  size_t values = 1;  ///< itself and all below it
  size_t depth = 1;
  std::string written{};  ///< the text before it was expanded, which is what messages quote; empty if it never was
  size_t text_bytes = 0;  ///< of itself and all below it
};

}  // namespace flakecast::config
