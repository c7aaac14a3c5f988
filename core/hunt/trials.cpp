#include "hunt/trials.hpp"

#include <algorithm>
#include <flakecast/error.hpp>
#include <flakecast/stats.hpp>
#include <flakecast/text.hpp>
#include <thread>

#include "model/secrets.hpp"

namespace flakecast::hunt {
namespace {

/// GoogleTest takes no larger one.
constexpr uint32_t kLargestSeed = 99'999;

/// Threads, so that they cannot outlive this process.
std::vector<std::jthread> keep_processors_busy() {
  std::vector<std::jthread> threads(size_t{2} * std::max(1U, std::thread::hardware_concurrency()));
  for (std::jthread& thread : threads) {
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  return threads;
}

}  // namespace

Trials::Trials(runners::Suite& suite, const Request& request, Findings& findings)
    : suite_(suite), request_(request), findings_(findings), key_(suite.runner().key(request.test)) {}

Trial Trials::under(Condition condition) {
  const runners::Selection selection = condition == Condition::order      ? in_failing_order()
                                       : condition == Condition::shuffled ? shuffled()
                                                                          : runners::Selection{{request_.test}};
  const auto load = condition == Condition::load ? keep_processors_busy() : std::vector<std::jthread>();
  Trial trial = run(selection);
  if (condition == Condition::order && trial.outcome == outcome::pass) check_order(selection, trial);
  Count& count = findings_.counts[condition];
  count.runs += trial.outcome != outcome::unknown;
  count.failures += trial.outcome == outcome::fail;
  return trial;
}

/// A few of a long order may have been removed since.
void Trials::check_order(const runners::Selection& selection, const Trial& trial) {
  constexpr size_t kShortOrder = 5;
  std::set<std::string> ran{key_};
  for (const std::string& test : trial.before) ran.insert(suite_.runner().key(test));
  Words missing = selection.tests;
  std::erase_if(missing, [&](const std::string& test) { return ran.contains(suite_.runner().key(test)); });
  if (missing.empty()) return;
  const std::string lack = fmt::format("{} did not run before the test, as in the failing order", listed(missing, 3));
  if (selection.tests.size() <= kShortOrder || 2 * missing.size() >= selection.tests.size())
    throw Error("{}: give the command of the whole suite and the tests' full names, or leave order out of --only",
                lack);
  note(lack);
}

Trial Trials::after(Words others, uint32_t seed, runners::Suite::Form form) {
  others.push_back(request_.test);
  return run({std::move(others), seed}, form);
}

Words Trials::command_for(Words others, uint32_t seed) const {
  others.push_back(request_.test);
  Words command = suite_.runner().plain_command({std::move(others), seed});
  for (std::string& word : command) word = model::redact(word);
  return command;
}

void Trials::note(std::string text) {
  constexpr size_t kMostNotes = 10;
  if (findings_.notes.size() < kMostNotes && std::ranges::count(findings_.notes, text) == 0)
    findings_.notes.push_back(std::move(text));
}

runners::Selection Trials::in_failing_order() const {
  const Past& past = request_.past;
  // A seed says more than a report, which need not list shuffled tests as they ran.
  if (past.seed && suite_.runner().shuffles_by_seed()) return {.seed = past.seed};
  if (!past.after) return {.seed = suite_.runner().seed_in_command()};
  runners::Selection selection{*past.after, suite_.runner().seed_in_command()};
  selection.tests.push_back(request_.test);
  return selection;
}

runners::Selection Trials::shuffled() {
  if (suite_.runner().shuffles_by_seed()) return {.seed = static_cast<uint32_t>(1 + (random_() % kLargestSeed))};
  if (!other_tests_) run({});
  // Last, it comes after every test that might pollute it.
  runners::Selection selection{other_tests_.value_or(Words())};
  std::ranges::shuffle(selection.tests, random_);
  selection.tests.push_back(request_.test);
  return selection;
}

Trial Trials::run(const runners::Selection& selection, runners::Suite::Form form) {
  const auto end = start_ + request_.budget;
  const auto stop_if_due = [&] {
    findings_.interrupted = runners::Supervisor::is_interrupted();
    findings_.out_of_time = runners::Clock::now() > end;
    if (findings_.interrupted || findings_.out_of_time) throw Stopped();
  };
  stop_if_due();
  request_.progress(fmt::format("run {}: {}", ++findings_.runs,
                                selection.tests.empty() ? "all tests" : counted(selection.tests.size(), "test")));
  const runners::RunResult result =
      suite_.run(selection, std::min(end, runners::Clock::now() + request_.timeout), form);
  findings_.seconds = std::chrono::duration<double>(runners::Clock::now() - start_).count();
  if (result.stopped) stop_if_due();

  if (selection.tests.empty() && !other_tests_) {
    other_tests_ = result.order;
    std::erase_if(*other_tests_, [&](const std::string& test) { return suite_.runner().key(test) == key_; });
  }
  Trial trial = read(result);
  trial.seed = selection.seed;
  if (trial.outcome != outcome::unknown) return trial;
  const auto other = std::ranges::find(result.tests, outcome::fail, &runners::TestResult::outcome);
  const std::string why = !result.fault.empty() ? ": " + result.fault
                          : other != result.tests.end()
                              ? fmt::format("; {} failed: {}", other->name, split(other->message, '\n').front())
                              : "";
  if (findings_.runs == 1)
    throw Error(R"(the command skipped "{}", or has no test of that name{})", request_.test, why);
  note("a run had no result for the test, and was not counted" + why);
  return trial;
}

Trial Trials::read(const runners::RunResult& result) {
  const auto is_hunted = [&](const std::string& test) { return suite_.runner().key(test) == key_; };
  Trial trial{.before = {result.order.begin(), std::ranges::find_if(result.order, is_hunted)}};
  const auto fail_with = [&](const std::string& message) {
    trial.outcome = outcome::fail;
    if (findings_.message.empty()) findings_.message = message;
  };
  if (is_hunted(result.ended_in)) fail_with(result.fault);
  for (const runners::TestResult& test : result.tests) {
    if (!is_hunted(test.name)) continue;
    if (trial.outcome == outcome::unknown) trial.outcome = outcome::pass;
    if (test.failed_once) fail_with(test.message);
  }
  return trial;
}

double chance_of_excess(Count high, Count low) {
  return stats::compare_rates({high.failures, high.runs}, {low.failures, low.runs});
}

}  // namespace flakecast::hunt
