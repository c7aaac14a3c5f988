// GoogleTest shuffles all its tests and then filters them, so a seed gives any selection the order of the whole run.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <flakecast/error.hpp>
#include <fstream>

#include "runners/runner.hpp"

namespace flakecast::runners {
namespace {

constexpr uint32_t kLargestGtestSeed = 99'999;

/// A filter has no escapes, so a character that means something in it becomes "any one character".
std::string filter_flag(Words tests) {
  const auto is_special = [](char c) {
    return c == ':' || c == '*' || c == '-' || static_cast<unsigned char>(c) < ' ';
  };
  for (std::string& test : tests) std::ranges::replace_if(test, is_special, '?');
  return fmt::format("--gtest_filter={}", fmt::join(tests, ":"));
}

class GoogleTest final : public Runner {
 public:
  explicit GoogleTest(Words command) : command_(std::move(command)) {
    constexpr std::string_view kSeedFlag = "--gtest_random_seed=";
    for (const std::string_view word : command_) {
      if (word.starts_with(kSeedFlag) && std::ranges::count(command_, "--gtest_shuffle"))
        std::from_chars(word.begin() + kSeedFlag.size(), word.end(), seed_);
    }
    std::erase_if(command_, [](std::string_view word) {
      return std::ranges::any_of(std::array{"--gtest_output", "--gtest_repeat", "--gtest_brief", "--gtest_fail_fast",
                                            "--gtest_shuffle", "--gtest_random_seed", "--gtest_color"},
                                 [&](const char* flag) { return word.starts_with(flag); });
    });
  }

  bool shuffles_by_seed() const override { return true; }
  uint32_t seed_in_command() const override { return seed_; }

  Launch prepare(const Selection& selection, const std::filesystem::path& folder) const override {
    Launch launch{plain_command({.seed = selection.seed}),
                  {"GTEST_BRIEF=0", "GTEST_COLOR=no", "GTEST_FAIL_FAST=0", "GTEST_REPEAT=1", "GTEST_SHUFFLE=0"}};
    launch.command.push_back("--gtest_output=xml:" + report(folder).string());
    if (selection.tests.empty()) return launch;
    // Shards are cut after the filter, so a job's own shard would lose these tests.
    launch.environment.insert(launch.environment.end(), {"GTEST_TOTAL_SHARDS=1", "GTEST_SHARD_INDEX=0"});
    // The filter may be too long for an argument.
    write_file(folder / "flags", filter_flag(selection.tests));
    launch.command.push_back("--gtest_flagfile=" + (folder / "flags").string());
    return launch;
  }

  /// The XML of a shuffled run lists the suites in their usual order.
  Words tests_begun(const std::filesystem::path& folder) override {
    constexpr std::string_view kBegins = "[ RUN      ] ";
    Words begun;
    std::ifstream output(folder / "stdout");
    for (std::string line; std::getline(output, line);) {
      if (const size_t at = line.find(kBegins); at != std::string::npos)
        begun.push_back(line.substr(at + kBegins.size()));
    }
    return begun;
  }

  Words plain_command(const Selection& selection) const override {
    if (selection.seed > kLargestGtestSeed)
      throw Error("GoogleTest's seeds are from 1 to {}, and not {}", kLargestGtestSeed, selection.seed);
    Words words = command_;
    if (!selection.tests.empty()) {
      std::erase_if(words, [](std::string_view word) { return word.starts_with("--gtest_filter"); });
      words.push_back(filter_flag(selection.tests));
    }
    if (selection.seed)
      words.insert(words.end(), {"--gtest_shuffle", fmt::format("--gtest_random_seed={}", selection.seed)});
    return words;
  }

 private:
  Words command_;
  uint32_t seed_ = 0;
};

}  // namespace

std::unique_ptr<Runner> gtest_runner(Words command) { return std::make_unique<GoogleTest>(std::move(command)); }

}  // namespace flakecast::runners
