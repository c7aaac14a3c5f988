#pragma once

#include "engine/analysis.hpp"
#include "engine/loading.hpp"
#include "rules/rule_book.hpp"

namespace flakecast {

/// What the command line and the config ask for, together.
struct Settings {
  Config config;
  std::vector<std::string> inputs;
  Time now = 0;    ///< later records are left out; 0 takes the time of the newest record
  Time since = 0;  ///< earlier records are left out
  Progress progress = [](std::string_view) {};
};

/// Runs the stages in their order, for every command.
class Engine {
 public:
  /// Loads the shipped plugins and rules, and those that the config names. Throws Error for a mistake in the rules.
  explicit Engine(Settings settings);

  const PluginCatalog& plugins() const { return plugins_; }
  const RuleBook& rules() const { return rules_; }
  const Diagnostics& diagnostics() const { return diagnostics_; }

  /// Reads the inputs, or else the configured sources. Throws Error if nothing at all could be read.
  TableBuilder load();

  /// History, clues and verdicts. `records` must come from `load` or from a Collector.
  Analysis judge(TableBuilder records, Vantage vantage);

  /// All that, with hindsight, and then the findings.
  Analysis scan(TableBuilder records);

 private:
  using Detectors = std::vector<std::unique_ptr<PluginInstance>>;

  Detectors start_detectors();
  Analysis judge(TableBuilder records, Vantage vantage, Detectors& detectors);
  /// Calls `use` on each detector. One that fails is reported and dropped.
  void for_each_detector(Detectors& detectors, const std::function<void(PluginInstance&)>& use);

  Settings settings_;
  Diagnostics diagnostics_;
  PluginCatalog plugins_;
  RuleBook rules_;
};

}  // namespace flakecast
