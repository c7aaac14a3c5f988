#include <CLI/CLI.hpp>
#include <flakecast/error.hpp>

#include "cli/invocation.hpp"
#include "engine/hunting.hpp"
#include "engine/running.hpp"
#include "report/hunt_output.hpp"

namespace flakecast::cli {
namespace {

struct HuntArguments {
  hunt::Request request{{}};
  RunnerArguments runner;
  std::vector<std::string> after;
  std::vector<std::string> only;
  uint32_t seed = 0;
  double rate = 0;
  bool prove = false;
};

/// The flags outrank the history.
hunt::Request hunt_request(engine::Task& task, const HuntArguments& own, const runners::Runner& runner) {
  if (own.seed && !runner.shuffles_by_seed())
    throw Error("--seed is for GoogleTest, or a command with {{seed}}; put a pytest plugin's seed in the command");
  hunt::Request request = own.request;
  request.timeout = own.runner.timeout;
  request.progress = task.settings().progress;
  engine::recall_failures(task, request);
  hunt::Past& past = request.past;
  if (own.rate > 0) past.rate = own.rate;
  if (own.seed) past = {.seed = own.seed, .rate = past.rate};
  if (!own.after.empty()) past = {.after = own.after, .rate = past.rate};
  if (own.prove && past.rate <= 0)
    throw Error("--prove needs the old rate: give --rate, or a history in which the test failed");
  if (!own.only.empty()) {
    std::erase_if(request.conditions, [&](hunt::Condition condition) {
      return std::ranges::count(own.only, hunt::kConditionNames[static_cast<size_t>(condition)]) == 0;
    });
  }
  return request;
}

ExitStatus run_hunt(Invocation& call, const HuntArguments& own, const runners::Words& command) {
  if (command.empty()) throw Error("give the command that runs the tests after --, as in: hunt TEST -- pytest");
  std::unique_ptr<runners::Runner> runner = runners::runner_for(command, own.runner.kind);
  const hunt::Request request = hunt_request(call.task(), own, *runner);
  const bool has_order = request.past.after || (request.past.seed && runner->shuffles_by_seed());
  runners::Suite suite(std::move(runner), engine::report_reader(call.task()));
  hunt::Findings findings = own.prove ? hunt::prove(suite, request) : hunt::hunt(suite, request);
  if (has_order && !request.past.source.empty() && findings.counts.contains(hunt::Condition::order))
    findings.notes.push_back(fmt::format("the order is that of {}, in which it failed", request.past.source));
  if (call.format() == Format::json) {
    call.out() << report::hunt_json(findings) << '\n';
  } else {
    report::write_hunt(*call.page(), findings);
    call.out() << report::hunt_command_text(findings);
  }
  call.out().flush();  // after an interruption, the program ends with the suite
  return own.prove && findings.diagnosis != hunt::Diagnosis::proven ? ExitStatus::refused : ExitStatus::done;
}

}  // namespace

void add_hunt_command(CLI::App& program, CommandLine& line) {
  const auto own = std::make_shared<HuntArguments>();
  CLI::App& command =
      line.add(program, "hunt", "Reproduce a flaky test here, and find what it takes: hunt TEST -- COMMAND...",
               [own, &line](Invocation& call) { return run_hunt(call, *own, line.arguments.test_command); });
  command.add_option("TEST", own->request.test, "As reports name it; with a history, a part is enough")
      ->type_name("")
      ->required();
  const auto add_list = [&](const char* flag, std::vector<std::string>& list, const char* type, const char* help) {
    return command.add_option(flag, list, help)->type_name(type)->allow_extra_args(false);
  };
  add_list("--from", line.arguments.inputs, "INPUT", "The report of a failing run, or any history; may be repeated");
  add_list("--after", own->after, "TEST", "The failing order: a test that ran before it; may be repeated");
  command.add_option("--seed", own->seed, "The failing order: the seed that shuffled it")
      ->type_name("N")
      ->check(CLI::Range(1U, UINT32_MAX).description(""))
      ->excludes("--after");
  add_list("--only", own->only, "CONDITIONS", "Some of alone, order, shuffled and load, with commas")
      ->delimiter(',')
      ->check(CLI::IsMember({"alone", "order", "shuffled", "load"}).description(""));
  command.add_option("--runs", own->request.runs, "Under each condition; 20 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  add_duration_option(command, "--budget", own->request.budget, "For the whole hunt; 10m by default");
  command.add_flag("--prove", own->prove, "Run until the old rate of failure is ruled out")->excludes("--runs");
  command.add_option("--rate", own->rate, "That rate, such as 0.05, in place of the history's")
      ->type_name("SHARE")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->needs("--prove");
  CommandLine::add_runner_options(command, own->runner);
  line.add_now_option(command);
}

}  // namespace flakecast::cli
