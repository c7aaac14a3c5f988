// Any other runner, through placeholders in its command.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <flakecast/error.hpp>
#include <flakecast/test_names.hpp>

#include "runners/runner.hpp"

namespace flakecast::runners {
namespace {

/// Only what is special in every dialect is escaped, since some refuse other escapes.
std::string any_of_pattern(const Words& tests, bool leaves) {
  static const RE2 special(R"([\\^$.|?*+()\[\]{}])");
  Words names;
  for (const std::string& test : tests)
    RE2::GlobalReplace(&names.emplace_back(leaves ? split_test_name(test).leaf : test), special, R"(\\\0)");
  return names.empty() ? "." : fmt::format("^({})$", fmt::join(names, "|"));
}

bool mentions(const Words& command, std::string_view text) {
  return std::ranges::any_of(command, [&](const std::string& word) { return word.find(text) != std::string::npos; });
}

class Template final : public Runner {
 public:
  explicit Template(Words command) : command_(std::move(command)) {}

  bool shuffles_by_seed() const override { return mentions(command_, "{seed}"); }

  Launch prepare(const Selection& selection, const std::filesystem::path& folder) const override {
    std::filesystem::create_directory(folder / "reports");
    return {filled(selection, folder)};
  }

  std::filesystem::path report(const std::filesystem::path& folder) const override {
    if (mentions(command_, "{reports}")) return folder / "reports";
    return folder / (mentions(command_, "{report}") ? "report.xml" : "stdout");
  }

  Words plain_command(const Selection& selection) const override { return filled(selection, {}); }

 private:
  Words filled(const Selection& selection, const std::filesystem::path& folder) const {
    Words words;
    for (std::string word : command_) {
      if (!selection.seed && word.find("{seed}") != std::string::npos) continue;
      boost::replace_all(word, "{seed}", std::to_string(selection.seed));
      boost::replace_all(word, "{report}", (folder / "report.xml").string());
      boost::replace_all(word, "{reports}", (folder / "reports").string());
      add_with_tests(words, word, selection.tests);
    }
    return words;
  }

  /// Names go in last and once, so that a placeholder in a name stays text.
  static void add_with_tests(Words& words, const std::string& word, const Words& tests) {
    static const RE2 placeholder(R"((?s)(.*?)\{(pattern|short_pattern|tests)(?::([^}]+))?\}(.*))");
    std::string before;
    std::string kind;
    std::string separator;
    std::string after;
    if (!RE2::FullMatch(word, placeholder, &before, &kind, &separator, &after)) {
      words.push_back(word);
      return;
    }
    Words values = tests;
    if (kind != "tests") {
      values = {any_of_pattern(tests, kind == "short_pattern")};
    } else if (!separator.empty() && !tests.empty()) {
      values = {fmt::to_string(fmt::join(tests, separator))};
    }
    for (const std::string& value : values) {
      if (before.empty() && value.starts_with('-'))
        throw Error(R"(the runner would take the test "{}" for an option)", value);
      words.push_back(fmt::format("{}{}{}", before, value, after));
    }
  }

  Words command_;
};

}  // namespace

std::unique_ptr<Runner> template_runner(const Words& command) {
  const auto is_there = [&](const char* text) { return mentions(command, text); };
  if (std::ranges::any_of(std::array{"{tests}", "{tests:", "{pattern}", "{short_pattern}"}, is_there)) {
    if (command.front().find('{') != std::string::npos) throw Error("the program's name cannot be a placeholder");
    return std::make_unique<Template>(command);
  }
  if (std::ranges::any_of(std::array{"{report}", "{reports}", "{seed}"}, is_there))
    throw Error("the command has no place for the tests: add {{tests}} or {{pattern}}");
  return nullptr;
}

}  // namespace flakecast::runners
