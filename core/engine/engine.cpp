#include "engine/engine.hpp"

#include <algorithm>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <future>

#include "model/secrets.hpp"

namespace flakecast {
namespace {

std::vector<std::filesystem::path> after(std::filesystem::path shipped, std::vector<std::filesystem::path> own) {
  own.insert(own.begin(), std::move(shipped));
  return own;
}

std::string detector_scope(const PluginEntry& entry) { return "detector/" + entry.name; }

}  // namespace

StoreOptions store_options(const Settings& settings, const StoreLocation& location, Access access) {
  return {location.file, location.url, access, settings.config.lock_timeout, settings.stop};
}

Engine::Engine(Settings settings)
    : settings_(std::move(settings)), rules_(after(shipped_rules_folder(), settings_.config.rules)) {
  for (const auto& folder : after(shipped_plugins_folder(), settings_.config.plugin_dirs)) {
    const size_t known = plugins_.all().size() + diagnostics_.problems.size();
    plugins_.load_folder(folder, diagnostics_.problems);
    if (plugins_.all().size() + diagnostics_.problems.size() == known)
      note(fmt::format("the plugin folder {} adds no plugin: name the one that holds the *.so files", folder.string()));
  }
}

void Engine::complain(Problem problem) {
  problem.reason = redact(problem.reason);
  diagnostics_.problems.push_back(std::move(problem));
}

std::vector<Mark> Engine::marks() const {
  const Config& config = settings_.config;
  if (config.marks_are_named && !std::filesystem::exists(config.marks))
    throw Error("the file of marks {} does not exist; `flakecast mark` creates it", config.marks.string());
  return load_marks(config.marks);
}

Time Engine::now() const { return as_of_ || !has_store() ? as_of_ : std::time(nullptr); }

bool Engine::has_history() const {
  if (!settings_.inputs.empty()) return true;
  if (!has_store()) return !settings_.config.sources.empty();
  return store_exists(store_options(settings_, settings_.config.store, Access::read));
}

Store& Engine::store(Access access) {
  if (!has_store()) throw Error(R"(there is no store: name one with --db, or as "store" in flakecast.yaml)");
  if (!store_) store_.emplace(store_options(settings_, settings_.config.store, access));
  return *store_;
}

Store& Engine::existing_store(Access access) {
  const StoreOptions options = store_options(settings_, settings_.config.store, Access::read);
  if (has_store() && !store_exists(options)) {
    throw Error("the store {} does not exist; `scan` or `ingest` creates it", store_name(options));
  }
  return store(access);
}

SourceReport Engine::read(const PluginConfig& source, Intake& intake) {
  const LoadRequest request{{}, {source}, {now(), settings_.since, 0, settings_.stop}, settings_.progress};
  return load_records(plugins_, request, intake, diagnostics_).at(0);
}

std::vector<SourceReport> Engine::read(Intake& intake, const fc_table* identity) {
  const LoadRequest request{settings_.inputs,
                            settings_.config.sources,
                            {now(), settings_.since, 0, settings_.stop, identity},
                            settings_.progress};
  std::vector<SourceReport> reports = load_records(plugins_, request, intake, diagnostics_);
  if (diagnostics_.inputs_read == 0 && !(has_store() && settings_.inputs.empty()))
    throw Error("there is no readable input");
  return reports;
}

TableBuilder Engine::with_window(Collector& records) {
  settings_.progress("reading the store");
  as_of_ = now();
  const Window window{window_start(as_of_), as_of_};
  store(Access::read).load_records(window, records);
  TableBuilder merged = records.finish(window);
  if (const int64_t older = merged.size() ? 0 : store_->count_records_before(window.since)) {
    note(
        fmt::format("the window starts at {}, after all {} in the store; a longer \"window\" in the config, or "
                    "--since, takes them in",
                    format_minute(window.since), counted(older, "record")));
  }
  return merged;
}

TableBuilder Engine::load(Extent extent) {
  Collector records;
  MemoryIntake intake(records, nullptr);
  if (has_store() && settings_.inputs.empty()) {
    existing_store(Access::read);
  } else {
    read(intake);
  }
  if (has_store() && extent == Extent::window) return with_window(records);
  const Window window{settings_.since, settings_.now};
  if (has_store()) store(Access::read).load_records(window, records);
  settings_.progress("merging records");
  return records.finish(window, &diagnostics_.notes);
}

std::map<std::string, PluginConfig> Engine::wanted_detectors() const {
  std::map<std::string, PluginConfig> wanted = settings_.config.detectors;
  for (const PluginEntry& entry : plugins_.all()) {
    if (entry.kind == FC_DETECTOR && std::ranges::none_of(entry.options, &Option::required))
      wanted.try_emplace(entry.name, PluginConfig{entry.name});
  }
  std::erase_if(wanted, [](const auto& detector) { return !detector.second.enabled; });
  return wanted;
}

Engine::Detectors Engine::start_detectors() {
  Detectors detectors;
  for (const auto& [name, config] : wanted_detectors()) {
    const PluginEntry* plugin = plugins_.find(FC_DETECTOR, config.type);
    if (!plugin) {
      complain({.reason = plugins_.missing(FC_DETECTOR, config.type), .plugin = name});
      continue;
    }
    PluginEntry entry = *plugin;
    entry.name = name;
    const std::string options = resolve_options(config, entry.options);
    PluginState state = store_ ? store_->load_state(detector_scope(entry)) : PluginState();
    try {
      detectors.push_back(std::make_unique<PluginInstance>(entry, options, Surroundings{as_of_, settings_.since}));
      detectors.back()->state() = std::move(state);
    } catch (const Error& error) {
      complain({.reason = error.what(), .plugin = entry.name});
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
      complain({.reason = error.what(), .plugin = detector->entry().name});
      return true;
    }
  });
}

Analysis Engine::judge(TableBuilder records, Vantage vantage, Witnesses witnesses) {
  Detectors detectors = start_detectors();
  return judge(std::move(records), vantage, witnesses, detectors);
}

Analysis Engine::judge(TableBuilder records, Vantage vantage, Witnesses witnesses, Detectors& detectors) {
  settings_.progress("weighing causes");
  Analysis analysis(std::move(records), {settings_.config.trunk, vantage}, as_of_);
  const History history = analysis.history();
  if (const std::string& trunk = settings_.config.trunk; !trunk.empty() && !history.records().empty() &&
                                                         !history.find_name(trunk) &&
                                                         !history.find_name("refs/heads/" + trunk)) {
    note(fmt::format(R"(the config's trunk is "{}", but no record is on that branch)", trunk));
  }
  analysis.clues = rules_.classify(history);
  for_each_detector(detectors, [&](PluginInstance& detector) {
    if (!detector.gives_clues()) return;
    for (RecordId id = 0; id < history.records().size(); ++id) {
      if (!is_red(history.record(id))) continue;
      for (Clue& clue : detector.clues(history, id)) {
        if (witnesses.plugin_excuses || clue.cause == cause::broken)
          analysis.clues[id].push_back({std::move(clue), detector.entry().name, true});
      }
    }
  });
  const auto is_generic = [this](std::string_view line) { return rules_.is_generic(line); };
  const Rulings rulings = witnesses.marks ? rulings_from(marks(), history) : Rulings();
  analysis.set_verdicts(reach_verdicts(history, analysis.clues, rulings, is_generic, vantage));
  return analysis;
}

Analysis Engine::scan(TableBuilder records) {
  Detectors detectors = start_detectors();
  Analysis analysis = judge(std::move(records), Vantage::hindsight, {}, detectors);
  const History history = analysis.history();
  auto by_rules = std::async(std::launch::async, [&] { return rules_.alerts(history); });
  for_each_detector(detectors, [&](PluginInstance& detector) {
    settings_.progress("running " + detector.entry().name);
    for (Finding& finding : detector.detect(analysis.raw())) {
      try {
        analysis.findings.push_back(complete_finding(std::move(finding), detector.entry().name, history));
      } catch (const Error& error) {
        throw Error("it emitted an invalid finding: {}", error.what());
      }
    }
    detector_states_[detector_scope(detector.entry())] = detector.state();
  });
  for (auto& [rule, finding] : by_rules.get()) {
    analysis.findings.push_back(complete_finding(std::move(finding), rule, history));
  }
  rank_findings(analysis.findings);
  return analysis;
}

}  // namespace flakecast
