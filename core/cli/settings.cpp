#include "cli/settings.hpp"

#include <algorithm>
#include <ctime>
#include <flakecast/error.hpp>
#include <flakecast/time.hpp>

#include "report/advice_json.hpp"
#include "report/json.hpp"

namespace flakecast::cli {
namespace {

constexpr const char* kDefaultConfig = "flakecast.yaml";
constexpr const char* kWorkflowsConfig = ".github/flakecast.yaml";

config::Config config_from(const Arguments& arguments) {
  if (!arguments.config.empty()) return config::load_config(arguments.config);
  if (!arguments.server.empty() && !arguments.sends_inputs) return {};
  const bool wanted = arguments.inputs.empty() || (arguments.needs_store && arguments.store.empty());
  return wanted && std::filesystem::exists(kDefaultConfig) ? config::load_config(kDefaultConfig) : config::Config();
}

Time time_option(std::string_view option, const std::string& text) try {
  return parse_time(text);
} catch (const Error& error) {
  throw Error("{}: {}", option, error.what());
}

}  // namespace

engine::Settings settings_from(const Arguments& arguments) {
  if (!arguments.server.empty() && !arguments.sends_inputs && (!arguments.inputs.empty() || !arguments.marks.empty()))
    throw Error("with --server the history and the marks are the server's, so there can be no INPUT and no --marks");
  engine::Settings settings{config_from(arguments), arguments.inputs, time_option("--now", arguments.now)};
  settings.encoders = {report::finding_for_alerts, report::run_update_json};
  config::Config& config = settings.config;
  if (!arguments.store.empty()) config.store = config::parse_store_location(arguments.store);
  const store::StoreOptions store = engine::store_options(settings, config.store, store::Access::read);
  if (arguments.reads_history && arguments.server.empty() && arguments.inputs.empty() && config.sources.empty() &&
      !store::store_exists(store)) {
    if (!config.store.empty())
      throw Error("there is nothing to read: no input, no source, and no store at {}", store::store_name(store));
    throw Error("there is nothing to read: name a file or a folder, or list sources in {}",
                arguments.config.empty() ? kDefaultConfig : arguments.config);
  }
  if (!arguments.marks.empty()) {
    config.marks = arguments.marks;
    config.marks_are_named = true;
  } else if (config.file.empty() && !std::filesystem::exists(config.marks) &&
             std::filesystem::exists(kWorkflowsConfig)) {
    config.marks = std::filesystem::path(kWorkflowsConfig).replace_filename(config.marks);
  }
  if (!arguments.reads_logs) config.sources.insert(config.sources.begin(), {.type = "logs", .enabled = false});
  config.rules.insert(config.rules.end(), arguments.rules.begin(), arguments.rules.end());
  config.plugin_dirs.insert(config.plugin_dirs.end(), arguments.plugin_dirs.begin(), arguments.plugin_dirs.end());

  if (const auto ago = parse_duration(arguments.since)) {
    settings.since = std::max<Time>(0, (settings.now ? settings.now : std::time(nullptr)) - *ago);
  } else {
    settings.since = time_option("--since", arguments.since);
  }
  if (settings.now && settings.since > settings.now) throw Error("--since is later than --now");
  return settings;
}

}  // namespace flakecast::cli
