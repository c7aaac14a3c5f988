#include "cli/scaffold.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <flakecast/error.hpp>
#include <flakecast/installation.hpp>
#include <fstream>

#include "host/catalog.hpp"

namespace flakecast::cli {
namespace {

void check_plugin_name(const std::string& name) {
  static constexpr auto kReserved =
      std::to_array<std::string_view>({"all", "clean", "help", "install", "package", "preinstall", "test", "edit_cache",
                                       "rebuild_cache", "package_source"});
  if (name.empty() || name.front() < 'a' || name.front() > 'z' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
    throw Error(R"("{}" will not do as a name: start with a lower-case letter, and go on with those, digits, _ or -)",
                name);
  }
  if (std::ranges::find(kReserved, name) != kReserved.end())
    throw Error(R"(CMake keeps the name "{}" for itself)", name);
}

std::string filled_template(const std::filesystem::path& file, const std::string& kind, const std::string& name) {
  std::ifstream in(file);
  if (!in) throw Error("the template {} cannot be read", file.string());
  std::string text(std::istreambuf_iterator<char>(in), {});
  boost::replace_all(text, "@name@", name);
  boost::replace_all(text, "@finding_kind@", boost::replace_all_copy(name, "-", "_"));
  boost::replace_all(text, "@plugin_kind@", kind);
  return text;
}

}  // namespace

std::vector<std::string> write_scaffold(const std::string& kind, const std::filesystem::path& folder, bool in_python) {
  namespace fs = std::filesystem;
  const std::string name = folder.filename();
  check_plugin_name(name);
  if (in_python && kind != "detector")
    throw Error("--python writes only detectors; docs/exec.md shows a {} in Python", kind);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw Error("{} already exists, so nothing was written", folder.string());

  const fs::path templates = install_prefix() / "share/flakecast/templates";
  using Files = std::map<std::string, std::string>;
  Files texts = in_python ? Files{{"README.md", "python/README.md.in"},
                                  {"detector.py", "python/detector.py"},
                                  {"flakecast.yaml", "python/flakecast.yaml.in"},
                                  {"test_detector.py", "python/test_detector.py"}}
                          : Files{{"CMakeLists.txt", "CMakeLists.txt.in"},
                                  {"README.md", "README.md.in"},
                                  {"plugin.cpp", kind + "/plugin.cpp"},
                                  {"test.cpp", kind + "/test.cpp"}};
  for (auto& [file, text] : texts) text = filled_template(templates / text, kind, name);
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error("{} cannot be made: {}", folder.string(), failure.message());
  std::vector<std::string> written;
  for (const auto& [file, text] : texts) {
    written.push_back(folder / file);
    if (!(std::ofstream(written.back()) << text << std::flush)) throw Error("{} cannot be written", written.back());
  }
  return written;
}

}  // namespace flakecast::cli
