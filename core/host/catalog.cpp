#include "host/catalog.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <tuple>

#include "host/crash_reporter.hpp"
#include "host/older_plugins.hpp"

namespace flakecast::host {
namespace {

namespace fs = std::filesystem;

const fc_library& open_library(const fs::path& file) {
  constexpr const char* kSymbol = "flakecast_library";
  boost::dll::shared_library library;
  std::error_code failure;
  // It is never unloaded: a call that was given up on may still run in it, and its static data is never freed.
  namespace mode = boost::dll::load_mode;
  library.load(fs::absolute(file), failure, mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE));
  if (failure) {
    const char* cause = dlerror();
    throw Error("it cannot be loaded: {}", cause ? cause : failure.message());
  }
  if (!library.has(kSymbol)) throw Error("it is no flakecast plugin: it does not export {}", kSymbol);
  const fc_library* described = library.get<decltype(flakecast_library)>(kSymbol)();
  if (!described) throw Error("it failed to describe itself");
  if (described->abi_major != FC_ABI_MAJOR || described->abi_minor > FC_ABI_MINOR) {
    throw Error("it was built for plugin ABI {}.{}, and this flakecast has {}.{}; rebuild it against this release",
                described->abi_major, described->abi_minor, FC_ABI_MAJOR, FC_ABI_MINOR);
  }
  return *described;
}

std::vector<std::string> read_topics(const fc_plugin& raw) {
  std::vector<std::string> topics;
  if (raw.kind != FC_SINK) return topics;
  for (const std::string_view topic : split(raw.topics ? raw.topics : "incident digest", ' ')) {
    if (!topic.empty()) topics.emplace_back(topic);
  }
  return topics;
}

std::map<std::string, Role, std::less<>> read_roles(const fc_plugin& raw) {
  std::map<std::string, Role, std::less<>> roles;
  for (const std::string_view declaration : split(raw.roles ? raw.roles : "", ' ')) {
    if (declaration.empty()) continue;
    const std::vector<std::string_view> parts = split(declaration, '=');
    const std::optional<Role> role = parts.size() == 2 ? parse_role(parts.back()) : std::nullopt;
    if (!role)
      throw Error(R"(its role "{}" is not a kind, "=" and one of {})", declaration, fmt::join(kRoleNames, ", "));
    roles.emplace(parts.front(), *role);
  }
  return roles;
}

PluginEntry read_entry(const fc_plugin& raw) {
  if (!raw.name || !*raw.name) throw Error("it exports a plugin with no name");
  const bool complete = (raw.kind == FC_SOURCE && raw.read) || (raw.kind == FC_SINK && raw.deliver) ||
                        (raw.kind == FC_DETECTOR && (raw.detect || raw.clues));
  if (!complete) throw Error("it lacks the function that its kind must have");
  return {raw.kind,
          raw.name,
          raw.summary ? raw.summary : "",
          parse_option_declarations(raw.options ? raw.options : "[]"),
          {},
          raw,
          read_topics(raw),
          read_roles(raw)};
}

}  // namespace

std::string_view kind_name(PluginKind kind) {
  return kind == FC_SOURCE ? "source" : kind == FC_DETECTOR ? "detector" : "sink";
}

void PluginCatalog::load_folder(const fs::path& folder, std::vector<model::Problem>& problems) {
  std::error_code failure;
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    if (entry.path().extension() == ".so") files.push_back(entry.path());
  }
  if (failure) problems.push_back({folder.string(), 0, "this plugin folder cannot be read: " + failure.message()});
  std::ranges::sort(files);
  for (const fs::path& file : files) load_library(file, problems);
  std::ranges::sort(entries_, {}, [](const PluginEntry& entry) { return std::tie(entry.kind, entry.name); });
}

void PluginCatalog::load_library(const fs::path& file, std::vector<model::Problem>& problems) {
  std::error_code absent;
  if (std::ranges::any_of(entries_, [&](const PluginEntry& entry) { return fs::equivalent(entry.file, file, absent); }))
    return;
  const std::string printable_file = printable(file.string());
  const CrashReporter reporter(printable_file);
  std::string name = file.stem().string();
  try {
    const fc_library& described = open_library(file);
    for (const fc_plugin* plugin : std::span(described.plugins, described.count)) {
      const fc_plugin raw = widened(plugin);
      if (raw.name) name = raw.name;
      PluginEntry entry = read_entry(raw);
      entry.file = file;
      entry.abi_minor = described.abi_minor;
      if (const PluginEntry* existing = find(entry.kind, entry.name)) {
        const auto reason =
            fmt::format("a {} of this name is already loaded from {}", kind_name(entry.kind), existing->file.string());
        problems.push_back({file.string(), 0, reason, name});
      } else {
        entries_.push_back(std::move(entry));
      }
    }
  } catch (const std::exception& error) {
    problems.push_back({file.string(), 0, error.what(), name});
  }
}

const PluginEntry* PluginCatalog::find(PluginKind kind, std::string_view name) const {
  const auto found =
      std::ranges::find_if(entries_, [&](const PluginEntry& e) { return e.kind == kind && e.name == name; });
  return found == entries_.end() ? nullptr : &*found;
}

Role PluginCatalog::role_of(std::string_view finding_kind) const {
  for (const PluginEntry& entry : entries_) {
    if (const auto found = entry.roles.find(finding_kind); found != entry.roles.end()) return found->second;
  }
  return Role::cause;
}

std::string PluginCatalog::missing(PluginKind kind, std::string_view name) const {
  std::vector<std::string_view> names;
  for (const PluginEntry& entry : entries_) {
    if (entry.kind == kind) names.emplace_back(entry.name);
  }
  const std::string none = fmt::format("no {} of this name is loaded", kind_name(kind));
  return names.empty() ? none : fmt::format("{}; the nearest is \"{}\"", none, nearest_word(name, names));
}

}  // namespace flakecast::host
