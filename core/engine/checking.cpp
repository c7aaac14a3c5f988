#include "engine/checking.hpp"

#include <algorithm>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "config/yaml_node.hpp"
#include "dispatch/router.hpp"
#include "host/instance.hpp"

namespace flakecast::engine {
namespace {

void check_plugin(const host::PluginCatalog& plugins, host::PluginKind kind, const config::PluginConfig& config) {
  if (!config.enabled) return;
  const std::string place = config.options->place();
  const host::PluginEntry* entry = plugins.find(kind, config.type);
  if (!entry) throw Error("{}: {}: {}", place, config.type, plugins.missing(kind, config.type));
  const std::string options = config::resolve_options(config, entry->options);
  try {
    const host::PluginInstance instance(*entry, options, {});
  } catch (const Error& error) {
    throw Error("{}: {} (plugin {})", place, error.what(), config.type);
  }
  if (!config.path.empty() && !std::filesystem::exists(config.path)) {
    throw Error("{}: there is no {}", place, config.path.string());
  }
}

/// Only a remark, since a plugin may make findings of any kind.
void check_routed_kinds(Task& task) {
  std::vector<std::string_view> kinds = task.rules().kinds();
  kinds.insert(kinds.end(), {"source_failing", "source_silent", "sink_failing"});
  for (const host::PluginEntry& entry : task.plugins().all()) {
    if (entry.kind == FC_DETECTOR) kinds.emplace_back(entry.name);
  }
  for (const auto& detector : task.config().detectors) kinds.emplace_back(detector.first);
  for (const config::Route& route : task.config().alerting.routes) {
    for (const std::string& kind : route.match.kinds) {
      if (kind.find_first_of("*?[") != std::string::npos || std::ranges::find(kinds, kind) != kinds.end()) continue;
      task.add_note(
          fmt::format(R"(a route matches the kind "{}", which no detector or rule is named; the nearest is "{}")", kind,
                      nearest_word(kind, kinds)));
    }
  }
}

void check_store(Task& task) {
  const std::filesystem::path& file = task.config().store.file;
  if (!file.empty() && !std::filesystem::is_directory(std::filesystem::absolute(file).parent_path())) {
    throw Error("the store {}: its folder does not exist", file.string());
  }
  task.store(store::Access::read);
}

}  // namespace

void check_setup(Task& task) {
  const auto attempt = [&](const std::function<void()>& check) {
    try {
      check();
    } catch (const Error& error) {
      task.add_problem({.reason = error.what()});
    }
  };
  const config::Config& config = task.config();
  const host::PluginCatalog& plugins = task.plugins();
  for (const config::PluginConfig& source : config.sources) attempt([&] { check_plugin(plugins, FC_SOURCE, source); });
  for (const auto& detector : config.detectors) attempt([&] { check_plugin(plugins, FC_DETECTOR, detector.second); });
  for (const auto& sink : config.sinks) attempt([&] { check_plugin(plugins, FC_SINK, sink.second); });
  attempt([&] { const dispatch::Router router(config.alerting); });
  for (const config::Token& token : config.serving.tokens) attempt([&] { token.resolve(); });
  check_routed_kinds(task);
  if (task.has_store()) attempt([&] { check_store(task); });
}

}  // namespace flakecast::engine
