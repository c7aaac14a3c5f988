#include "config/config.hpp"

#include "config/yaml_node.hpp"

namespace flakecast::config {
namespace {

/// `own_keys` are those that the host reads; the rest are the plugin's options.
PluginConfig read_plugin(std::string type, const YamlNode& entry, YamlNode::Words own_keys) {
  PluginConfig plugin{.type = std::move(type), .options = std::make_shared<YamlNode>(entry.without(own_keys))};
  if (const auto enabled = entry.find("enabled")) plugin.enabled = enabled->expanded().flag();
  return plugin;
}

PluginConfig read_source(const YamlNode& entry) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"type", "enabled", "path"});
  PluginConfig source = read_plugin(entry.at("type").text(), entry, kKeys);
  if (const auto path = entry.find("path")) source.path = path->expanded().path();
  return source;
}

void read_sources(const YamlNode& list, Config& config) {
  for (const YamlNode& entry : list.items()) config.sources.push_back(read_source(entry));
}

void read_detectors(const YamlNode& map, Config& config) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"type", "enabled"});
  for (const auto& [name, entry] : map.entries())
    config.detectors[name.text()] = read_plugin(entry.find("type").value_or(name).text(), entry, kKeys);
}

std::vector<std::filesystem::path> read_paths(const YamlNode& list) {
  std::vector<std::filesystem::path> paths;
  for (const YamlNode& item : list.items()) paths.push_back(item.expanded().path());
  return paths;
}

void read_sinks(const YamlNode& map, Config& config) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"type", "enabled"});
  for (const auto& [name, entry] : map.entries()) {
    config.sinks[name.text()] = read_plugin(entry.at("type").text(), entry, kKeys);
  }
}

void read_store(const YamlNode& root, Config& config) {
  if (const auto store = root.find("store")) {
    const YamlNode location = store->expanded();
    const std::string& text = location.text();
    try {
      config.store = parse_store_location(text);
    } catch (const Error& error) {
      throw store->error("{}", error.what());
    }
    if (config.store.url.empty()) config.store.file = location.path();
  } else if (root.find("sinks") || root.find("schedule")) {
    config.store.file = root.file().parent_path() / "flakecast.db";
  }
  if (const auto timeout = root.find("lock_timeout")) config.lock_timeout = timeout->duration();
  if (const auto window = root.find("window")) {
    config.window = window->duration();
    if (config.window == 0) throw window->error(R"("window" must be longer than 0s)");
  }
  if (const auto retention = root.find("retention")) {
    config.retention = retention->duration();
    if (config.retention < config.window) {
      throw retention->error(R"("retention" must be at least the window, {})", format_duration(config.window));
    }
  }
}

}  // namespace

StoreLocation parse_store_location(const std::string& text) {
  if (text.starts_with("postgresql://") || text.starts_with("postgres://")) return {.url = text};
  // A mistyped address must not become a file's name, since it may hold a password.
  if (text.find(":/") != std::string::npos || text.find("password=") != std::string::npos ||
      text.starts_with("postgresql:") || text.starts_with("postgres:")) {
    throw Error("the store must be a file, or an address that starts with postgresql://");
  }
  return {.file = text};
}

Config load_config(const std::filesystem::path& file) {
  static constexpr auto kKeys =
      std::to_array<std::string_view>({"sources", "rules",  "detectors", "detector_timeout", "plugin_dirs", "trunk",
                                       "store",   "window", "retention", "lock_timeout",     "schedule",    "sinks",
                                       "routes",  "alerts", "owners",    "contacts",         "codeowners",  "marks",
                                       "gate",    "serve",  "quarantine"});
  const YamlNode root = YamlNode::load(file);
  root.allow_keys(kKeys);
  Config config;
  config.file = file;
  if (const auto sources = root.find("sources")) read_sources(*sources, config);
  if (const auto rules = root.find("rules")) config.rules = read_paths(*rules);
  if (const auto detectors = root.find("detectors")) read_detectors(*detectors, config);
  if (const auto timeout = root.find("detector_timeout")) config.detector_timeout = timeout->duration();
  if (const auto folders = root.find("plugin_dirs")) config.plugin_dirs = read_paths(*folders);
  if (const auto trunk = root.find("trunk")) config.trunk = trunk->expanded().text();
  const auto marks = root.find("marks");
  config.marks_are_named = marks.has_value();
  config.marks = marks ? marks->expanded().path() : file.parent_path() / config.marks;
  if (const auto gate = root.find("gate")) config.gate = read_gate_policy(*gate);
  if (const auto quarantine = root.find("quarantine")) config.quarantine = read_quarantine_policy(*quarantine);
  if (const auto sinks = root.find("sinks")) read_sinks(*sinks, config);
  if (const auto schedule = root.find("schedule")) config.schedule = read_schedule(*schedule);
  if (const auto serve = root.find("serve")) config.serving = read_serving(*serve);
  read_store(root, config);

  std::vector<std::string_view> sinks;
  sinks.reserve(config.sinks.size());
  for (const auto& [name, sink] : config.sinks) sinks.emplace_back(name);
  config.alerting = read_alerting(root, sinks);
  return config;
}

}  // namespace flakecast::config
