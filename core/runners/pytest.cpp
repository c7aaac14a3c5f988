// pytest is given a plugin, since its arguments can neither narrow the command's own paths nor outrank another
// plugin's order.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <flakecast/error.hpp>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "runners/runner.hpp"

namespace flakecast::runners {
namespace {

constexpr std::string_view kSelectingPlugin = R"py(import json
import os

import pytest

FOLDER = os.path.dirname(__file__)
with open(os.path.join(FOLDER, "wanted.json"), encoding="utf-8") as file:
    WANTED = json.load(file)


def key(name):
    path, bracket, parameters = name.partition("[")
    return path.replace(".py::", ".").replace("::", ".").replace("/", ".") + bracket + parameters


def tell(**facts):
    with open(os.path.join(FOLDER, "told.jsonl"), "a") as file:
        file.write(json.dumps(facts) + "\n")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config):
    option, flags = config.option, []
    if getattr(option, "numprocesses", None):
        option.numprocesses, option.dist = 0, "no"
        flags += ["-n0"]
    if hasattr(option, "randomly_reorganize"):
        flags += ["--randomly-dont-reorganize"]
    if getattr(option, "random_order_enabled", False):
        flags += ["--random-order-bucket=none"]
    option.maxfail = 0
    tell(paths=option.file_or_dir, flags=flags)
    yield


# The outermost wrapper has the last word.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(items):
    yield
    if WANTED:
        found = {}
        for item in items:
            found.setdefault(key(item.nodeid), []).append(item)
        items[:] = [item for name in WANTED for item in found.pop(name, [])]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item):
    path = getattr(item, "path", None) or item.fspath
    start = getattr(item.config.invocation_params, "dir", None)
    tell(test=item.nodeid, argument=os.path.relpath(str(path), str(start)) + "::" + item.nodeid.partition("::")[2])
    yield
)py";

class Pytest final : public Runner {
 public:
  explicit Pytest(Words command) : command_(std::move(command)) {}

  bool shuffles_by_seed() const override { return false; }

  /// As in JUnit XML, which does not tell a folder from a class.
  std::string key(std::string_view test) const override {
    const size_t bracket = std::min(test.find('['), test.size());
    std::string path(test.substr(0, bracket));
    for (const char* separator : {".py::", "::", "/"}) boost::replace_all(path, separator, ".");
    return path.append(test.substr(bracket));
  }

  Launch prepare(const Selection& selection, const std::filesystem::path& folder) const override {
    nlohmann::json wanted = nlohmann::json::array();
    for (const std::string& test : selection.tests) wanted.push_back(key(test));
    write_file(folder / "wanted.json", wanted.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    write_file(folder / "flakecast_selection.py", kSelectingPlugin);
    const char* path = std::getenv("PYTHONPATH");
    Launch launch{command_, {"PYTHONPATH=" + folder.string()}};
    if (path && *path) launch.environment.front().append(":").append(path);
    launch.command.insert(launch.command.end(), {"-p", "flakecast_selection", report_flag(folder)});
    return launch;
  }

  Words tests_begun(const std::filesystem::path& folder) override {
    Words begun;
    std::ifstream told(folder / "told.jsonl");
    for (std::string line; std::getline(told, line);) {
      const nlohmann::json facts = nlohmann::json::parse(line, nullptr, false);
      if (facts.contains("paths")) {
        facts["paths"].get_to(paths_);
        facts["flags"].get_to(order_flags_);
      } else if (facts.contains("test")) {
        arguments_[key(begun.emplace_back(facts["test"]))] = facts["argument"];
      }
    }
    return begun;
  }

  Words plain_command(const Selection& selection) const override {
    Words words = command_;
    if (selection.tests.empty()) return words;
    for (const std::string& path : paths_) {
      const auto last = std::ranges::find_end(words, std::array{path});
      words.erase(last.begin(), last.end());
    }
    if (selection.tests.size() > 1) words.insert(words.end(), order_flags_.begin(), order_flags_.end());
    for (const std::string& test : selection.tests) {
      if (const auto known = arguments_.find(key(test)); known != arguments_.end()) words.push_back(known->second);
    }
    return words;
  }

  Launch prepare_plain(const Selection& selection, const std::filesystem::path& folder) const override {
    Launch launch{plain_command(selection)};
    launch.command.push_back(report_flag(folder));
    return launch;
  }

 private:
  std::string report_flag(const std::filesystem::path& folder) const { return "--junitxml=" + report(folder).string(); }

  Words command_;
  // What the plugin has told.
  Words paths_;                                   ///< the command's words that select tests
  Words order_flags_;                             ///< that stop other plugins from changing the order
  std::map<std::string, std::string> arguments_;  ///< that select each test, by its key
};

}  // namespace

std::unique_ptr<Runner> pytest_runner(Words command) { return std::make_unique<Pytest>(std::move(command)); }

}  // namespace flakecast::runners
