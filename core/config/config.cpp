#include "config/config.hpp"

#include "config/yaml_node.hpp"

namespace flakecast {
namespace {

/// `own_keys` are those that the host reads; the rest are the plugin's options.
PluginConfig read_plugin(std::string type, const YamlNode& entry, YamlNode::Words own_keys) {
  PluginConfig plugin{.type = std::move(type), .options = std::make_shared<YamlNode>(entry.without(own_keys))};
  if (const auto enabled = entry.find("enabled")) plugin.enabled = enabled->flag();
  return plugin;
}

PluginConfig read_source(const YamlNode& entry) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"type", "enabled", "path"});
  PluginConfig source = read_plugin(entry.at("type").text(), entry, kKeys);
  if (const auto path = entry.find("path")) source.path = path->path();
  return source;
}

void read_sources(const YamlNode& list, Config& config) {
  for (const YamlNode& entry : list.items()) config.sources.push_back(read_source(entry));
}

void read_detectors(const YamlNode& map, Config& config) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"enabled"});
  for (const auto& [name, entry] : map.entries())
    config.detectors[name.text()] = read_plugin(name.text(), entry, kKeys);
}

std::vector<std::filesystem::path> read_paths(const YamlNode& list) {
  std::vector<std::filesystem::path> paths;
  for (const YamlNode& item : list.items()) paths.push_back(item.path());
  return paths;
}

}  // namespace

Config load_config(const std::filesystem::path& file) {
  static constexpr auto kKeys =
      std::to_array<std::string_view>({"sources", "rules", "detectors", "plugin_dirs", "trunk"});
  const YamlNode root = YamlNode::load(file);
  root.allow_keys(kKeys);
  Config config;
  if (const auto sources = root.find("sources")) read_sources(*sources, config);
  if (const auto rules = root.find("rules")) config.rules = read_paths(*rules);
  if (const auto detectors = root.find("detectors")) read_detectors(*detectors, config);
  if (const auto folders = root.find("plugin_dirs")) config.plugin_dirs = read_paths(*folders);
  if (const auto trunk = root.find("trunk")) config.trunk = trunk->text();
  return config;
}

}  // namespace flakecast
