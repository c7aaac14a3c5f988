#pragma once

#include <atomic>
#include <mutex>

#include "advice/run_updates.hpp"
#include "config/config.hpp"
#include "engine/verdict_memory.hpp"
#include "host/catalog.hpp"
#include "parameters/parameters.hpp"
#include "rules/rule_book.hpp"
#include "store/store.hpp"

namespace flakecast::engine {

/// Told what is being done, as a few words, many times a second and from any thread.
using Progress = std::function<void(std::string_view activity)>;

/// Write the JSON that sinks are sent. The caller supplies them, so that the engine knows no presentation.
struct Encoders {
  std::function<std::string(const model::ReportedFinding&, const History&)> finding;
  /// `dashboard` is the address of the live pages; it may be empty.
  std::function<std::string(const History&, const advice::RunUpdate&, std::string_view dashboard)> run;
};

/// What the command line and the config ask for, together.
struct Settings {
  config::Config config;
  std::vector<std::string> inputs;
  Time now = 0;    ///< later records are left out; 0 takes the clock with a store, and else the newest record
  Time since = 0;  ///< earlier records are left out
  Encoders encoders{};
  Progress progress = [](std::string_view) {};
  const std::atomic<bool>* stop = nullptr;  ///< once it is set, plugins are asked to return
  bool backs_off = false;                   ///< see DeliveryRequest
  bool keeps_verdicts = false;              ///< from one analysis to the next

  bool is_stopped() const { return stop && *stop; }
};

store::StoreOptions store_options(const Settings& settings, const config::StoreLocation& location,
                                  store::Access access);

/// The shipped rules, and then these. Throws Error for a mistake in them.
rules::RuleBook load_rules(std::vector<std::filesystem::path> own);

/// What lives as long as the process: the settings, the plugins, the rules and the model's parameters.
/// Safe to use from any thread. Each piece of work is a Task.
class Engine {
 public:
  /// Throws Error for a mistake in the rules.
  explicit Engine(Settings settings);

  const Settings& settings() const { return settings_; }
  const host::PluginCatalog& plugins() const { return plugins_; }
  const parameters::Parameters& parameters() const { return parameters_; }
  /// About the plugins that could not be loaded.
  const model::Diagnostics& diagnostics() const { return diagnostics_; }

  VerdictMemory& verdict_memory() const { return verdict_memory_; }

  rules::RuleBook rules() const;
  /// For the tasks that start later. Throws Error for a mistake in the files, and then keeps the rules that it had.
  void reload_rules();

 private:
  Settings settings_;
  model::Diagnostics diagnostics_;
  host::PluginCatalog plugins_;
  parameters::Parameters parameters_;
  mutable VerdictMemory verdict_memory_;
  mutable std::mutex rules_mutex_;
  rules::RuleBook rules_;
};

}  // namespace flakecast::engine
