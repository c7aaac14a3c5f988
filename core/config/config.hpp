#pragma once

#include <filesystem>
#include <flakecast/options.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace flakecast {

class YamlNode;

/// One plugin's entry in the config.
struct PluginConfig {
  std::string type{};  ///< the plugin's name
  bool enabled = true;
  std::filesystem::path path{};               ///< for a source: the file or folder to read, if it has one
  std::shared_ptr<const YamlNode> options{};  ///< its other keys, not yet checked; null if there are none
};

/// flakecast.yaml. Its paths are resolved against the file's folder.
struct Config {
  std::vector<PluginConfig> sources;
  std::map<std::string, PluginConfig> detectors;
  std::vector<std::filesystem::path> rules;
  std::vector<std::filesystem::path> plugin_dirs;
  std::string trunk;  ///< the default branch; empty to work it out
};

/// Throws Error, with the file, line and column.
Config load_config(const std::filesystem::path& file);

/// The JSON object to create the plugin with, defaults filled in and durations as seconds.
/// Throws Error, with the file, line, column and the plugin's name, if an option is unknown, missing or mistyped.
std::string resolve_options(const PluginConfig& config, const std::vector<Option>& declared);

}  // namespace flakecast
