#pragma once

#include "engine/analysis.hpp"
#include "engine/loading.hpp"
#include "marks/marks.hpp"
#include "rules/rule_book.hpp"

namespace flakecast {

/// What the command line and the config ask for, together.
struct Settings {
  Config config;
  std::vector<std::string> inputs;
  Time now = 0;    ///< later records are left out; 0 takes the clock with a store, and else the newest record
  Time since = 0;  ///< earlier records are left out
  Progress progress = [](std::string_view) {};
  const std::atomic<bool>* stop = nullptr;  ///< once it is set, plugins are asked to return
  bool backs_off = false;                   ///< see DeliveryRequest
};

StoreOptions store_options(const Settings& settings, const StoreLocation& location, Access access);

/// Whose word counts for the verdicts, besides the rules'.
struct Witnesses {
  bool marks = true;
  bool plugin_excuses = true;  ///< plugins' clues for any cause but `broken`
};

/// Runs the stages in their order, for every command.
class Engine {
 public:
  /// Loads the shipped plugins and rules, and those that the config names. Throws Error for a mistake in the rules.
  explicit Engine(Settings settings);

  const PluginCatalog& plugins() const { return plugins_; }
  const RuleBook& rules() const { return rules_; }
  /// Read afresh at each call. Throws Error for a mistake in the file, or if it is named and is not there.
  std::vector<Mark> marks() const;
  const Diagnostics& diagnostics() const { return diagnostics_; }
  const Settings& settings() const { return settings_; }

  /// Adds to the diagnostics, redacted.
  void complain(Problem problem);
  void note(std::string text) { diagnostics_.notes.push_back({.reason = std::move(text)}); }

  bool is_stopped() const { return settings_.stop && *settings_.stop; }
  /// --now; else the clock if there is a store, and 0 if there is none.
  Time now() const;
  Time window_start(Time now) const { return settings_.since ? settings_.since : now - settings_.config.window; }

  bool has_store() const { return !settings_.config.store.empty(); }
  /// True if `load` has anything to read.
  bool has_history() const;
  /// Opened at first use, with the access that is asked for then. Throws Error if none is configured.
  Store& store(Access access);
  /// Also throws Error if no scan has created it yet.
  Store& existing_store(Access access);

  /// Reads the inputs, or else the configured sources. Throws Error if nothing at all could be read, unless that
  /// befell the sources of a store, whose failing is followed as an incident.
  std::vector<SourceReport> read(Intake& intake, const fc_table* identity = nullptr);
  /// Reads one enabled source of the config.
  SourceReport read(const PluginConfig& source, Intake& intake);
  /// The records together with the store's, as far as they are in the window.
  TableBuilder with_window(Collector& records);

  enum class Extent { window, whole };

  /// Without a store, the inputs or else the configured sources. With one, the inputs and that extent of the store,
  /// which is left as it is. Throws Error if nothing at all could be read.
  TableBuilder load(Extent extent = Extent::window);

  /// History, clues and verdicts. `records` must come from `load` or from a Collector.
  Analysis judge(TableBuilder records, Vantage vantage, Witnesses witnesses = {});

  /// All that, with hindsight, and then the findings.
  Analysis scan(TableBuilder records);

  /// As the last `scan` left them, by scope.
  const std::map<std::string, PluginState>& detector_states() const { return detector_states_; }

 private:
  using Detectors = std::vector<std::unique_ptr<PluginInstance>>;

  /// By the names that they run under. A plugin that needs an option runs only where the config gives it one.
  std::map<std::string, PluginConfig> wanted_detectors() const;
  Detectors start_detectors();
  Analysis judge(TableBuilder records, Vantage vantage, Witnesses witnesses, Detectors& detectors);
  /// Calls `use` on each detector. One that fails is reported and dropped.
  void for_each_detector(Detectors& detectors, const std::function<void(PluginInstance&)>& use);

  Settings settings_;
  Diagnostics diagnostics_;
  PluginCatalog plugins_;
  RuleBook rules_;
  std::optional<Store> store_;
  Time as_of_ = settings_.now;  ///< where the records end, once the window is loaded
  std::map<std::string, PluginState> detector_states_;
};

}  // namespace flakecast
