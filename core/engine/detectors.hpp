#pragma once

#include <list>

#include "engine/task.hpp"
#include "host/instance.hpp"

namespace flakecast::engine {

/// The detector plugins of one analysis. One that fails or runs out of time is reported, and is called no more.
/// Every call throws Error once the process is being stopped.
class Detectors {
 public:
  explicit Detectors(Task& task);

  /// Unless `may_excuse`, only their clues for `broken` are kept.
  void add_clues(analysis::Analysis& analysis, bool may_excuse);
  /// Also sets the analysis's `detector_states`. If `only` names any, the others run only so that those have findings
  /// to add their causes to.
  void add_findings(analysis::Analysis& analysis, std::span<const std::string> only);

  /// Of those that are running.
  std::vector<std::string_view> names() const;

 private:
  void start(const std::string& name, const config::PluginConfig& config);
  /// Calls `use` with each detector and its position, those of different libraries at once. Then calls `finish` for
  /// each in turn. One for which either throws Error is reported and removed.
  void for_each(const std::function<void(host::PluginInstance&, size_t)>& use,
                const std::function<void(host::PluginInstance&, size_t)>& finish);

  Task& task_;
  std::list<host::PluginInstance> running_;
};

}  // namespace flakecast::engine
