#include "engine/hunting.hpp"

#include <charconv>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "advice/lookup.hpp"
#include "advice/test_explanation.hpp"
#include "engine/analysing.hpp"
#include "engine/reading.hpp"

namespace flakecast::engine {
namespace {

std::vector<std::string> tests_named(const analysis::Analysis& analysis, const std::string& name) try {
  return advice::look_up(analysis, {advice::Reference::Kind::test, name}).tests;
} catch (const Error&) {
  return {};
}

hunt::Past order_of_failure(const History& history, const Trial& failure) {
  const Record& record = history.record(failure.record);
  hunt::Past past{.source = fmt::format("run {}", history.text(record.run_id))};
  const std::string_view seed = history.text(history.label(record, "seed"));
  std::from_chars(seed.begin(), seed.end(), past.seed);
  const Array<TestId> order = history.run_order(record);
  const auto own = std::ranges::find(order, failure.test);
  if (own == order.end()) return past;
  past.after.emplace();
  for (auto test = order.begin(); test != own; ++test)
    past.after->emplace_back(history.text(history.tests()[*test].name));
  return past;
}

}  // namespace

void recall_failures(Task& task, hunt::Request& request) {
  if (!has_history(task)) return;
  const analysis::Analysis analysis = judge(task, load_history(task), history::Mode::hindsight);
  const History& history = analysis.history();
  const std::vector<std::string> names = tests_named(analysis, request.test);
  if (names.empty()) {
    task.add_note(fmt::format(R"(the history has no test "{}")", request.test));
    return;
  }
  if (names.size() > 1) throw Error(R"("{}" fits {}: say which)", request.test, listed(names));
  request.test = names.front();

  const std::vector<Trial> trials = advice::explain_test(analysis, TestTimelines(history), request.test).trials;
  // Failures with another cause count only where none is known as a flake, as in a single report.
  const Tally all(trials);
  const auto is_hunted = [&](const Trial& trial) { return all.flakes ? trial.is_flake() : trial.failed; };
  const auto latest = std::ranges::find_if(trials.rbegin(), trials.rend(), is_hunted);
  if (latest == trials.rend()) return;
  request.past = order_of_failure(history, *latest);
  // The low end of the rate asks for more passes.
  const uint32_t failures = all.flakes ? all.flakes : all.failures;
  request.past.rate = stats::Beta().after(failures, all.runs - failures).interval().low;
}

}  // namespace flakecast::engine
