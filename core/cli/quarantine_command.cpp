#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <set>

#include "cli/invocation.hpp"
#include "engine/advising.hpp"
#include "engine/quarantining.hpp"
#include "model/masked_names.hpp"
#include "report/advice_json.hpp"
#include "report/advice_pages.hpp"
#include "report/test_filters.hpp"

namespace flakecast::cli {
namespace {

struct QuarantineArguments {
  std::string runner, repo, package;
  bool only = false;
  std::optional<size_t> most;
  std::optional<uint32_t> least_reds;
};

/// A runner knows a test by its real name.
void widen_masked_names(std::vector<std::string>& tests) {
  for (std::string& test : tests) {
    std::string pattern = model::with_wildcards(test);
    if (pattern == test) continue;
    spdlog::warn("{} has a secret in its name, so the filter takes every test that fits {}", printable(test),
                 printable(pattern));
    test = std::move(pattern);
  }
}

/// Says where the runner cannot select just the quarantined tests.
void warn_of_limits(const report::Runner& runner, std::span<const std::string> tests, const History& history,
                    const QuarantineArguments& own) {
  if (!runner.selector) return;
  std::map<std::string, std::string_view> selected;
  for (const std::string& test : tests) {
    const std::string selector = runner.selector(test);
    if (selector.empty()) spdlog::warn("{} is no name that {} can select", printable(test), runner.name);
    if (!selector.empty()) selected[selector] = test;
  }
  if (selected.empty() || !own.package.empty()) return;
  std::map<std::string_view, std::set<std::string>> others;
  for (const Test& test : history.tests()) {
    const std::string_view name = history.text(test.name);
    const auto found = selected.find(runner.selector(name));
    if (found != selected.end() && std::ranges::find(tests, name) == tests.end())
      others[found->second].insert(printable(name));
  }
  for (const auto& [test, names] : others) {
    spdlog::warn("{} cannot tell {} from {}, so the filter takes them too{}", runner.name, printable(test),
                 listed(std::vector(names.begin(), names.end()), 3), runner.name == "go" ? "; --package can" : "");
  }
}

void write_for_runner(std::ostream& out, const advice::Quarantine& quarantine, const History& history,
                      const QuarantineArguments& own) {
  std::vector<std::string> tests;
  for (const advice::QuarantineEntry& entry : quarantine.worth_it) {
    if (own.package.empty() || report::go_package_of(entry.test) == own.package) tests.push_back(entry.test);
  }
  if (own.runner == "list") {
    for (const std::string& test : tests) out << printable(test) << '\n';
  } else {
    const report::Runner& runner = *std::ranges::find(report::runners(), own.runner, &report::Runner::name);
    warn_of_limits(runner, tests, history, own);
    widen_masked_names(tests);
    out << runner.filter(tests, own.only ? report::Selection::only : report::Selection::all_but) << '\n';
  }
  constexpr size_t kMostTold = 5;
  const size_t released = quarantine.earned_back.size();
  for (const advice::QuarantineEntry& entry : std::span(quarantine.earned_back).first(std::min(released, kMostTold)))
    spdlog::info("{} has earned its way back: {}", printable(entry.test), entry.reason);
  if (released > kMostTold) spdlog::info("and so have {} more; --format json lists them", released - kMostTold);
  for (const advice::QuarantineEntry& entry : quarantine.held_back)
    spdlog::info("{} stays in: {}", printable(entry.test), entry.reason);
}

ExitStatus run_quarantine(Invocation& call, const QuarantineArguments& own) {
  if (!own.package.empty() && own.runner != "go") throw Error("--package is for --for go");
  engine::Task& task = call.task();
  const analysis::Analysis analysis = engine::analyse_read_only(task);
  config::QuarantinePolicy policy = task.config().quarantine;
  policy.most = own.most.value_or(policy.most);
  policy.least_reds = own.least_reds.value_or(policy.least_reds);
  const advice::Quarantine quarantine = engine::quarantine_of(task, analysis, policy, own.repo);
  if (const size_t count = quarantine.past_most.size())
    task.add_note(fmt::format("{} left out, past --most {}", counted(count, "test is", "tests are"), policy.most));
  if (const size_t count = quarantine.stopped.size()) {
    task.add_note(fmt::format("{} stopped running, and so {} not listed",
                              counted(count, "flaky test has", "flaky tests have"), count == 1 ? "is" : "are"));
  }
  if (call.format() == Format::json) {
    call.out() << report::quarantine_json(quarantine) << '\n';
  } else if (own.runner.empty()) {
    report::write_quarantine(*call.page(), quarantine);
  } else {
    write_for_runner(call.out(), quarantine, analysis.history(), own);
  }
  return ExitStatus::done;
}

}  // namespace

void add_quarantine_command(CLI::App& program, CommandLine& line) {
  const auto own = std::make_shared<QuarantineArguments>();
  CLI::App& command = line.add_reader(program, "quarantine", "List the flaky tests that are worth leaving out",
                                      [own](Invocation& call) { return run_quarantine(call, *own); });
  std::vector<std::string> names;
  for (const report::Runner& runner : report::runners()) names.emplace_back(runner.name);
  names.emplace_back("list");
  CLI::Option* runner = command.add_option("--for", own->runner, "Write it for a program")
                            ->type_name("RUNNER")
                            ->check(CLI::IsMember(names));
  command.add_flag("--only", own->only, "Select the quarantined tests, in place of all the others")->needs(runner);
  command.add_option("--least-reds", own->least_reds, "The red jobs that a test must have cost; 3 by default")
      ->type_name("N");
  command.add_option("--most", own->most, "The most tests to list; 50 by default")->type_name("N");
  command.add_option("--repo", own->repo, "Only the tests of this repository");
  command.add_option("--package", own->package, "With --for go: only the tests of this import path")->type_name("PATH");
}

}  // namespace flakecast::cli
