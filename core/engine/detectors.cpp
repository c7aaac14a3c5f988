#include "engine/detectors.hpp"

#include <flakecast/threads.hpp>

#include "model/causes.hpp"

namespace flakecast::engine {
namespace {

std::string detector_scope(const host::PluginEntry& entry) { return "detector/" + entry.name; }

/// By the names that they run under. A plugin that needs an option runs only where the config gives it one.
std::map<std::string, config::PluginConfig> wanted_detectors(const Task& task) {
  std::map<std::string, config::PluginConfig> wanted = task.config().detectors;
  for (const host::PluginEntry& entry : task.plugins().all()) {
    if (entry.kind == FC_DETECTOR && std::ranges::none_of(entry.options, &Option::required))
      wanted.try_emplace(entry.name, config::PluginConfig{entry.name});
  }
  std::erase_if(wanted, [](const auto& detector) { return !detector.second.enabled; });
  return wanted;
}

}  // namespace

Detectors::Detectors(Task& task) : task_(task) {
  for (const auto& [name, config] : wanted_detectors(task)) start(name, config);
}

void Detectors::start(const std::string& name, const config::PluginConfig& config) {
  const host::PluginEntry* plugin = task_.plugins().find(FC_DETECTOR, config.type);
  if (!plugin) {
    task_.add_problem({.reason = task_.plugins().missing(FC_DETECTOR, config.type), .plugin = name});
    return;
  }
  host::PluginEntry entry = *plugin;
  entry.name = name;
  const std::string options = config::resolve_options(config, entry.options);
  host::PluginState state = task_.opened_store() && !task_.is_confined()
                                ? task_.opened_store()->load_state(detector_scope(entry))
                                : host::PluginState();
  try {
    running_
        .emplace_back(entry, options, host::CallContext{task_.as_of(), task_.scope().since, 0, task_.settings().stop})
        .state() = std::move(state);
  } catch (const Error& error) {
    task_.add_problem({.reason = error.what(), .plugin = name});
  }
}

void Detectors::for_each(const std::function<void(host::PluginInstance&, size_t)>& use,
                         const std::function<void(host::PluginInstance&, size_t)>& finish) {
  using Group = std::vector<std::pair<host::PluginInstance*, size_t>>;
  constexpr uint32_t kFirstAbiOnAnyThread = 2;
  Group on_this_thread;
  std::map<std::filesystem::path, Group> by_library;  // its plugins may share its variables
  for (size_t position = 0; host::PluginInstance & detector : running_) {
    const host::PluginEntry& entry = detector.entry();
    (entry.abi_minor < kFirstAbiOnAnyThread ? on_this_thread : by_library[entry.file])
        .emplace_back(&detector, position++);
  }
  std::vector<std::exception_ptr> failures(running_.size());
  const auto use_all = [&](const Group& group) {
    for (const auto& [detector, position] : group) {
      if (const int64_t timeout = task_.config().detector_timeout) detector->set_deadline(std::time(nullptr) + timeout);
      try {
        use(*detector, position);
      } catch (const Error&) {
        if (task_.settings().is_stopped()) throw Error("the analysis was stopped");
        failures[position] = std::current_exception();
      }
    }
  };
  use_all(on_this_thread);
  for_each_in_parallel(by_library.size(), [&](size_t at) { use_all(std::next(by_library.begin(), at)->second); });
  size_t next = 0;
  running_.remove_if([&](host::PluginInstance& detector) {
    const size_t position = next++;
    try {
      if (failures[position]) std::rethrow_exception(failures[position]);
      finish(detector, position);
      return false;
    } catch (const Error& error) {
      task_.add_problem({.reason = error.what(), .plugin = detector.entry().name});
      return true;
    }
  });
}

void Detectors::add_clues(analysis::Analysis& analysis, bool may_excuse) {
  std::vector<std::vector<std::pair<RecordId, model::GivenClue>>> given(running_.size());
  const auto ask = [&](host::PluginInstance& detector, size_t position) {
    if (!detector.gives_clues()) return;
    detector.clues(analysis.raw(), [&](RecordId red, Clue clue) {
      if (may_excuse || clue.cause == cause::broken)
        given[position].emplace_back(red, model::GivenClue{std::move(clue), detector.entry().name, true});
    });
  };
  for_each(ask, [](host::PluginInstance&, size_t) {});
  for (auto& of_detector : given) {
    for (auto& [red, clue] : of_detector) analysis.clues[red].push_back(std::move(clue));
  }
  model::sort_clues(analysis.clues);
}

void Detectors::add_findings(analysis::Analysis& analysis, std::span<const std::string> only) {
  std::vector<AddedCause> causes;
  const auto take = [&](host::PluginInstance& detector, host::Detected detected) {
    const std::string& name = detector.entry().name;
    for (Finding& finding : detected.findings) {
      try {
        analysis.findings.push_back(model::complete_finding(std::move(finding), name, analysis.history()));
      } catch (const Error& error) {
        throw Error("it emitted an invalid finding: {}", error.what());
      }
    }
    for (AddedCause& added : detected.causes) causes.emplace_back(std::move(added)).cause.detector = name;
    analysis.detector_states[detector_scope(detector.entry())] = detector.state();
  };
  const auto run = [&](bool wanted) {
    std::vector<std::optional<host::Detected>> detected(running_.size());
    const auto detect = [&](host::PluginInstance& detector, size_t position) {
      if (wanted != (only.empty() || std::ranges::count(only, detector.entry().name) > 0)) return;
      task_.settings().progress("running " + detector.entry().name);
      detected[position] = detector.detect(analysis.raw());
    };
    for_each(detect, [&](host::PluginInstance& detector, size_t position) {
      if (detected[position]) take(detector, std::move(*detected[position]));
    });
  };
  run(true);
  if (causes.empty()) return;
  run(false);
  model::add_causes(causes, analysis.findings);
}

std::vector<std::string_view> Detectors::names() const {
  std::vector<std::string_view> names;
  names.reserve(running_.size());
  for (const host::PluginInstance& detector : running_) names.emplace_back(detector.entry().name);
  return names;
}

}  // namespace flakecast::engine
