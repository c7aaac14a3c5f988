#pragma once

#include <filesystem>
#include <flakecast/options.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/alerting.hpp"
#include "config/gate_policy.hpp"
#include "config/quarantine_policy.hpp"
#include "config/serving.hpp"

namespace flakecast::config {

class YamlNode;

/// One plugin's entry in the config.
struct PluginConfig {
  std::string type{};  ///< the plugin's name
  bool enabled = true;
  std::filesystem::path path{};               ///< for a source: the file or folder to read, if it has one
  std::shared_ptr<const YamlNode> options{};  ///< its other keys, not yet checked; null if there are none
};

/// At most one of the two is set.
struct StoreLocation {
  std::filesystem::path file{};  ///< SQLite
  std::string url{};             ///< PostgreSQL; it may hold a password

  bool empty() const { return file.empty() && url.empty(); }
};

/// flakecast.yaml. Its paths are resolved against the file's folder.
struct Config {
  std::filesystem::path file;  ///< empty if there is none
  std::vector<PluginConfig> sources;
  std::map<std::string, PluginConfig> detectors;
  std::vector<std::filesystem::path> rules;
  int64_t detector_timeout = kHour;  ///< for the clues, and for the findings, of one detector; 0 for none
  std::vector<std::filesystem::path> plugin_dirs;
  std::string trunk;  ///< the default branch; empty to work it out
  std::filesystem::path marks = "flakecast-marks.yaml";
  bool marks_are_named = false;  ///< so the file must exist
  GatePolicy gate;
  QuarantinePolicy quarantine;

  StoreLocation store;
  int64_t window = 90 * kDay;
  int64_t retention = 0;  ///< 0 keeps everything
  int64_t lock_timeout = kMinute;
  Schedule schedule{"every 15m"};

  std::map<std::string, PluginConfig> sinks;
  Alerting alerting;
  Serving serving;
};

/// Throws Error, with the file, line and column.
Config load_config(const std::filesystem::path& file);

/// The JSON object to create the plugin with, defaults filled in and durations as seconds.
/// Throws Error, with the file, line, column and the plugin's name, if an option is unknown, missing or mistyped.
std::string resolve_options(const PluginConfig& config, const std::vector<Option>& declared);

/// Tells apart two entries of one plugin by their paths and given options. Secrets play no part.
std::string fingerprint(const PluginConfig& config, const std::vector<Option>& declared);

/// A path or a URL. Throws Error, quoting nothing, if the text names a kind of store that there is not.
StoreLocation parse_store_location(const std::string& text);

}  // namespace flakecast::config
