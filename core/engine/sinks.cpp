#include "engine/sinks.hpp"

#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "dispatch/envelopes.hpp"

namespace flakecast {
namespace {

std::vector<std::string_view> enabled_sinks(const Config& config) {
  std::vector<std::string_view> names;
  for (const auto& [name, sink] : config.sinks) {
    if (sink.enabled) names.emplace_back(name);
  }
  return names;
}

}  // namespace

ConfiguredSink configure_sink(Engine& engine, const std::string& name, SinkOptions options) {
  const PluginConfig& config = engine.settings().config.sinks.at(name);
  const PluginEntry* entry = engine.plugins().find(FC_SINK, config.type);
  if (!entry) {
    engine.complain({.reason = engine.plugins().missing(FC_SINK, config.type), .plugin = config.type});
    return {name};
  }
  return {name, entry->topics, *entry, options == SinkOptions::resolved ? resolve_options(config, entry->options) : ""};
}

std::vector<ConfiguredSink> configure_sinks(Engine& engine, SinkOptions options) {
  std::vector<ConfiguredSink> sinks;
  for (const std::string_view name : enabled_sinks(engine.settings().config)) {
    sinks.push_back(configure_sink(engine, std::string(name), options));
  }
  return sinks;
}

std::vector<std::string> test_sinks(Engine& engine, const std::vector<std::string>& names) {
  const Config& config = engine.settings().config;
  const std::vector<std::string_view> known = enabled_sinks(config);
  if (known.empty()) throw Error(R"(there is no sink to test: list some under "sinks" in the config)");
  std::vector<ConfiguredSink> sinks;
  if (names.empty()) sinks = configure_sinks(engine, SinkOptions::resolved);
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) == known.end()) {
      throw Error(R"(unknown sink "{}"; the nearest is "{}")", name, nearest_word(name, known));
    }
    sinks.push_back(configure_sink(engine, name, SinkOptions::resolved));
  }

  std::vector<std::string> reached;
  for (const ConfiguredSink& sink : sinks) {
    if (!sink.takes("incident")) {
      engine.note(fmt::format("sink {}: it takes no incidents, so it was sent nothing", sink.name));
      continue;
    }
    const Time now = std::time(nullptr);
    PluginState state;
    const SinkAnswer answer =
        call_sink(sink, sample_alert(sink.name, now).envelope, {}, state, {now, config.alerting.timeout});
    if (answer.status == FC_DONE) {
      reached.push_back(sink.name);
    } else {
      engine.complain({.reason = fmt::format("sink {}: {}", sink.name, answer.reason)});
    }
  }
  return reached;
}

}  // namespace flakecast
