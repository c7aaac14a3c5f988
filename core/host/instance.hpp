#pragma once

#include <atomic>
#include <flakecast/finding.hpp>
#include <flakecast/history.hpp>
#include <functional>
#include <map>
#include <mutex>

#include "host/catalog.hpp"

namespace flakecast::host {

/// What the host lends a plugin for every call.
struct CallContext {
  Time now = 0;
  Time since = 0;
  Time deadline = 0;
  const std::atomic<bool>* stop = nullptr;
  const fc_table* identity = nullptr;
};

/// A plugin's small state, cursors included.
using PluginState = std::map<std::string, std::string, std::less<>>;

/// The entries that are new or different. Saving only these leaves alone what another caller has saved meanwhile.
PluginState changes_since(const PluginState& before, const PluginState& after);

/// Where a source's output goes. Called one at a time, from the plugin's threads.
struct SourceOutput {
  /// `cursor` is empty, or the one entry of the state that must be saved with the batch.
  std::function<void(const Table& batch, const PluginState& cursor)> records;
  std::function<void(uint64_t line, std::string_view text, bool lost)> problem;
  std::function<void(std::string_view activity)> progress{};
};

/// A sink's answer.
struct SinkAnswer {
  fc_status status = FC_DONE;
  std::string reason{};
  std::string receipt{};
  uint32_t retry_after_s = 0;
};

/// What a detector made of the history.
struct Detected {
  std::vector<Finding> findings;
  std::vector<AddedCause> causes;
};

/// One configured plugin. Every call but `deliver` throws Error, with the plugin's own words, if the plugin fails.
class PluginInstance {
 public:
  /// `options` is a JSON object that has been checked against the entry's declarations.
  PluginInstance(PluginEntry entry, std::string_view options, CallContext context);
  PluginInstance(const PluginInstance&) = delete;
  PluginInstance& operator=(const PluginInstance&) = delete;
  ~PluginInstance();

  const PluginEntry& entry() const { return entry_; }
  PluginState& state() { return state_; }
  /// By the system's clock, for the calls from now on.
  void set_deadline(Time deadline) { context_.deadline = deadline; }

  int recognise(const fc_input& input);
  /// `input` is null for a configured source that has no path.
  void read(const fc_input* input, const SourceOutput& output);

  bool gives_clues() const { return entry_.functions.clues != nullptr; }
  /// Asks about each red in turn, showing the plugin only the records that had finished when that red did.
  void clues(const fc_history& history, const std::function<void(RecordId red, Clue clue)>& take);
  Detected detect(const fc_history& history);

  SinkAnswer deliver(std::string_view envelope, std::string_view receipt);

 private:
  class Call;

  /// Throws Error once the plugin has been told to return, since what it gave may then be incomplete.
  void check_not_cancelled() const;

  PluginEntry entry_;
  std::string printable_name_;
  CallContext context_;
  PluginState state_;
  void* self_ = nullptr;
};

}  // namespace flakecast::host
