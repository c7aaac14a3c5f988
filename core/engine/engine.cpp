#include "engine/engine.hpp"

#include <flakecast/error.hpp>

#include "model/collector.hpp"

namespace flakecast {
namespace {

std::vector<std::filesystem::path> after(std::filesystem::path shipped, std::vector<std::filesystem::path> own) {
  own.insert(own.begin(), std::move(shipped));
  return own;
}

}  // namespace

Engine::Engine(Settings settings)
    : settings_(std::move(settings)), rules_(after(shipped_rules_folder(), settings_.config.rules)) {
  for (const auto& folder : after(shipped_plugins_folder(), settings_.config.plugin_dirs)) {
    plugins_.load_folder(folder, diagnostics_.problems);
  }
}

TableBuilder Engine::load() {
  Collector collector;
  const LoadRequest request{
      settings_.inputs, settings_.config.sources, {settings_.now, settings_.since}, settings_.progress};
  load_records(plugins_, request, [&](const Table& batch) { collector.add(batch); }, diagnostics_);
  if (diagnostics_.inputs_read == 0) throw Error("there is no readable input");
  settings_.progress("merging records");
  return collector.finish({settings_.since, settings_.now});
}

Engine::Detectors Engine::start_detectors() {
  const auto& configured = settings_.config.detectors;
  for (const auto& [name, config] : configured) {
    if (config.enabled && !plugins_.find(FC_DETECTOR, name)) {
      diagnostics_.problems.push_back({.reason = plugins_.missing(FC_DETECTOR, name), .plugin = name});
    }
  }
  Detectors detectors;
  for (const PluginEntry& entry : plugins_.all()) {
    if (entry.kind != FC_DETECTOR) continue;
    const PluginConfig config = configured.contains(entry.name) ? configured.at(entry.name) : PluginConfig{entry.name};
    if (!config.enabled) continue;
    const std::string options = resolve_options(config, entry.options);
    try {
      detectors.push_back(
          std::make_unique<PluginInstance>(entry, options, Surroundings{settings_.now, settings_.since}));
    } catch (const Error& error) {
      diagnostics_.problems.push_back({.reason = error.what(), .plugin = entry.name});
    }
  }
  return detectors;
}

void Engine::for_each_detector(Detectors& detectors, const std::function<void(PluginInstance&)>& use) {
  std::erase_if(detectors, [&](const std::unique_ptr<PluginInstance>& detector) {
    try {
      use(*detector);
      return false;
    } catch (const Error& error) {
      diagnostics_.problems.push_back({.reason = error.what(), .plugin = detector->entry().name});
      return true;
    }
  });
}

Analysis Engine::judge(TableBuilder records, Vantage vantage) {
  Detectors detectors = start_detectors();
  return judge(std::move(records), vantage, detectors);
}

Analysis Engine::judge(TableBuilder records, Vantage vantage, Detectors& detectors) {
  settings_.progress("weighing causes");
  Analysis analysis(std::move(records), {settings_.config.trunk, vantage}, settings_.now);
  const History history = analysis.history();
  analysis.clues = rules_.classify(history);
  for_each_detector(detectors, [&](PluginInstance& detector) {
    if (!detector.gives_clues()) return;
    for (RecordId id = 0; id < history.records().size(); ++id) {
      if (!is_red(history.record(id))) continue;
      for (Clue& clue : detector.clues(history, id))
        analysis.clues[id].push_back({std::move(clue), detector.entry().name, true});
    }
  });
  const auto is_generic = [this](std::string_view line) { return rules_.is_generic(line); };
  analysis.set_verdicts(reach_verdicts(history, analysis.clues, is_generic, vantage));
  return analysis;
}

Analysis Engine::scan(TableBuilder records) {
  Detectors detectors = start_detectors();
  Analysis analysis = judge(std::move(records), Vantage::hindsight, detectors);
  const History history = analysis.history();
  for_each_detector(detectors, [&](PluginInstance& detector) {
    settings_.progress("running " + detector.entry().name);
    for (Finding& finding : detector.detect(analysis.raw())) {
      try {
        analysis.findings.push_back(complete_finding(std::move(finding), detector.entry().name, history));
      } catch (const Error& error) {
        throw Error("it emitted an invalid finding: {}", error.what());
      }
    }
  });
  for (auto& [rule, finding] : rules_.alerts(history)) {
    analysis.findings.push_back(complete_finding(std::move(finding), rule, history));
  }
  rank_findings(analysis.findings);
  return analysis;
}

}  // namespace flakecast
