#pragma once

#include <flakecast/abi.h>

#include <filesystem>
#include <flakecast/finding.hpp>
#include <flakecast/options.hpp>
#include <memory>
#include <vector>

#include "model/diagnostics.hpp"

namespace flakecast::host {

using PluginKind = fc_kind;

/// "source", "detector" or "sink"
std::string_view kind_name(PluginKind kind);

/// A plugin that has been loaded. Its library stays loaded until the process ends.
struct PluginEntry {
  PluginKind kind;
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::filesystem::path file;
  fc_plugin functions;
  std::vector<std::string> topics{};                 ///< that a sink takes; empty for other kinds
  std::map<std::string, Role, std::less<>> roles{};  ///< of a detector's kinds of finding
  uint32_t abi_minor = FC_ABI_MINOR;
};

/// The plugins in some folders.
class PluginCatalog {
 public:
  /// Loads each *.so file of the folder. What cannot be loaded is added to `problems`, and the rest still loads.
  void load_folder(const std::filesystem::path& folder, std::vector<model::Problem>& problems);

  /// By kind, then name.
  const std::vector<PluginEntry>& all() const { return entries_; }
  /// Null if there is none.
  const PluginEntry* find(PluginKind kind, std::string_view name) const;
  /// As the first detector to name the kind of finding declares it; `cause` if none does.
  Role role_of(std::string_view finding_kind) const;
  /// Says that there is no such plugin, and names the nearest.
  std::string missing(PluginKind kind, std::string_view name) const;

 private:
  void load_library(const std::filesystem::path& file, std::vector<model::Problem>& problems);

  std::vector<PluginEntry> entries_;
};

}  // namespace flakecast::host
