#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <set>

#include "commands/command.hpp"
#include "engine/advising.hpp"
#include "engine/quarantining.hpp"
#include "model/masked_names.hpp"
#include "report/advice_json.hpp"
#include "report/advice_pages.hpp"
#include "report/test_filters.hpp"

namespace flakecast::commands {
namespace {

struct QuarantineArguments {
  std::string runner, repo, package;
  bool only = false;
};

/// A runner knows a test by its real name.
void widen_masked_names(engine::Task& task, std::vector<std::string>& tests) {
  for (std::string& test : tests) {
    std::string pattern = model::with_wildcards(test);
    if (pattern == test) continue;
    task.add_note(fmt::format("{} has a secret in its name, so the filter takes every test that fits {}",
                              printable(test), printable(pattern)));
    test = std::move(pattern);
  }
}

/// Says where the runner cannot select just the quarantined tests.
void warn_of_limits(engine::Task& task, const report::RunnerFilter& runner, std::span<const std::string> tests,
                    const History& history, const QuarantineArguments& own) {
  if (!runner.selector) return;
  std::map<std::string, std::string_view> selected;
  for (const std::string& test : tests) {
    const std::string selector = runner.selector(test);
    if (selector.empty()) task.add_note(fmt::format("{} is no name that {} can select", printable(test), runner.name));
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
    task.add_note(fmt::format("{} cannot tell {} from {}, so the filter takes them too{}", runner.name, printable(test),
                              listed(std::vector(names.begin(), names.end()), 3),
                              runner.name == "go" ? "; --package can" : ""));
  }
}

void write_for_runner(Call& call, const advice::Quarantine& quarantine, const History& history,
                      const QuarantineArguments& own) {
  std::ostream& out = call.out();
  std::vector<std::string> tests;
  for (const advice::QuarantineEntry& entry : quarantine.worth_it) {
    if (own.package.empty() || report::go_package_of(entry.test) == own.package) tests.push_back(entry.test);
  }
  if (own.runner == "list") {
    for (const std::string& test : tests) out << printable(test) << '\n';
  } else {
    const report::RunnerFilter& runner =
        *std::ranges::find(report::runner_filters(), own.runner, &report::RunnerFilter::name);
    warn_of_limits(call.task(), runner, tests, history, own);
    widen_masked_names(call.task(), tests);
    out << runner.filter(tests, own.only ? report::Keeping::only : report::Keeping::all_but) << '\n';
  }
  constexpr size_t kMostTold = 5;
  const size_t released = quarantine.earned_back.size();
  for (const advice::QuarantineEntry& entry : std::span(quarantine.earned_back).first(std::min(released, kMostTold)))
    call.remarks.push_back(fmt::format("{} has earned its way back: {}", entry.test, entry.reason));
  if (released > kMostTold)
    call.remarks.push_back(fmt::format("and so have {} more; --format json lists them", released - kMostTold));
  for (const advice::QuarantineEntry& entry : quarantine.held_back)
    call.remarks.push_back(fmt::format("{} stays in: {}", entry.test, entry.reason));
}

void run_quarantine(Call& call) {
  const QuarantineArguments own{call.text("for"), call.text("repo"), call.text("package"), call.flag("only")};
  if (own.only && own.runner.empty()) throw Error("--only needs --for");
  if (!own.package.empty() && own.runner != "go") throw Error("--package is for --for go");
  engine::Task& task = call.task();
  const analysis::Analysis& analysis = call.analysis();
  config::QuarantinePolicy policy = task.config().quarantine;
  policy.most = call.number("most").value_or(policy.most);
  policy.least_reds = call.number("least_reds").value_or(policy.least_reds);
  const advice::Quarantine quarantine = engine::quarantine_of(task, analysis, policy, own.repo);
  if (const size_t count = quarantine.past_most.size())
    task.add_note(fmt::format("{} left out, past --most {}", counted(count, "test is", "tests are"), policy.most));
  if (const size_t count = quarantine.stopped.size()) {
    task.add_note(fmt::format("{} stopped running, and so {} not listed",
                              counted(count, "flaky test has", "flaky tests have"), count == 1 ? "is" : "are"));
  }
  if (call.wants_json()) {
    call.out() << report::quarantine_json(quarantine) << '\n';
  } else if (own.runner.empty()) {
    report::write_quarantine(*call.page(), quarantine);
  } else {
    write_for_runner(call, quarantine, analysis.history(), own);
  }
}

}  // namespace

Command quarantine_command() {
  using Type = Parameter::Type;
  std::vector<std::string> runners;
  for (const report::RunnerFilter& runner : report::runner_filters()) runners.emplace_back(runner.name);
  runners.emplace_back("list");
  return {"quarantine",
          "List the flaky tests that are worth leaving out",
          config::Right::read,
          {{.name = "for", .help = "Write it for a test runner", .choices = runners},
           {"only", "Select the quarantined tests, in place of all the others", Type::flag},
           {"least_reds", "The red jobs that a test must have cost; 3 by default", Type::number},
           {"most", "The most tests to list; 50 by default", Type::number},
           {"repo", "Only the tests of this repository"},
           {"package", "With --for go: only the tests of this import path"}},
          run_quarantine,
          Needs::analysis};
}

}  // namespace flakecast::commands
