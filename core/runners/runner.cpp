#include "runners/runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <flakecast/error.hpp>
#include <fstream>

namespace flakecast::runners {
namespace {

bool names_pytest(const std::string& word) {
  const std::string name = std::filesystem::path(word).filename();
  return name == "pytest" || name == "pytest-3" || name == "py.test";
}

/// A flag of GoogleTest's, or a program that holds or links it.
bool names_gtest(const std::string& word) {
  if (word.starts_with("--gtest_")) return true;
  if (access(word.c_str(), X_OK) != 0 || !std::filesystem::is_regular_file(word)) return false;
  std::ifstream program(word, std::ios::binary);
  for (std::string text; std::getline(program, text, '\0');) {
    if (text.starts_with("libgtest") || text.find("GTEST_") != std::string::npos) return true;
  }
  return false;
}

}  // namespace

std::unique_ptr<Runner> runner_for(Words command, std::string_view kind) {
  if (command.empty()) throw Error("the command that runs the tests is empty");
  if (kind.empty()) {
    if (auto runner = template_runner(command)) return runner;
  }
  if (kind == "pytest" || (kind.empty() && std::ranges::any_of(command, names_pytest)))
    return pytest_runner(std::move(command));
  if (kind == "gtest" || std::ranges::any_of(command, names_gtest)) return gtest_runner(std::move(command));
  throw Error(
      "{} is not known as pytest or a GoogleTest program: say which with --for, or put {{tests}} and {{report}} in "
      "the command",
      command.front());
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  if (!(std::ofstream(path) << text << std::flush)) throw Error("{} cannot be written", path.string());
}

}  // namespace flakecast::runners
