#include <CLI/CLI.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "advice/recovery.hpp"
#include "advice/run_explanation.hpp"
#include "cli/invocation.hpp"
#include "engine/analysing.hpp"
#include "engine/reading.hpp"
#include "report/advice_json.hpp"

namespace flakecast::cli {
namespace {

struct MarkArguments {
  std::string what, verdict, from, until, deadline;
  marks::Mark mark;
};

/// A time, or a duration from `now` in the given direction.
Time mark_time(std::string_view option, const std::string& text, Time now, int direction) try {
  if (const auto seconds = parse_duration(text)) return now + direction * *seconds;
  return direction > 0 ? marks::end_of_mark(parse_time(text), text) : parse_time(text);
} catch (const Error& error) {
  throw Error("{}: {}", option, error.what());
}

void take_as_typed(const advice::Reference& reference, marks::Mark& mark) {
  using Kind = advice::Reference::Kind;
  if (reference.kind == Kind::pull_request || reference.kind == Kind::finding)
    throw Error("a mark is for a run, a job or a test");
  const bool is_run = reference.kind == Kind::any ? reference.name.find_first_not_of("0123456789") == std::string::npos
                                                  : reference.kind == Kind::run;
  (is_run ? mark.run : reference.kind == Kind::job ? mark.job : mark.test) = reference.name;
}

void take_from_history(const analysis::Analysis& analysis, const advice::Reference& reference, marks::Mark& mark) {
  const History& history = analysis.history();
  const advice::LookupResult found = advice::look_up(analysis, reference);
  if (found.finding || found.pull_request) throw Error("a mark is for a run, a job or a test");
  if (found.tests.size() > 1) {
    throw Error(R"("{}" fits {}: {})", reference.name, counted(found.tests.size(), "test"), listed(found.tests));
  }
  if (!found.job.empty()) mark.job = found.job;
  if (!found.tests.empty()) mark.test = found.tests.front();
  for (const uint32_t run : found.runs) {
    mark.run = history.text(advice::last_record(history, run).run_id);
    mark.repo = history.text(advice::last_record(history, run).repo);
  }
}

/// In the repository and component in which the test has flaked most.
std::optional<advice::Recovery> recovery_after(const marks::Mark& fix, const History& history) {
  const TestTimelines timelines(history);
  std::vector<TestKey> keys = timelines.find(fix.test);
  std::erase_if(keys, [&](const TestKey& key) { return !fix.repo.empty() && history.text(key.repo) != fix.repo; });
  if (keys.empty()) return std::nullopt;
  const TestKey key = std::ranges::max(
      keys, {}, [&](const TestKey& each) { return Tally(timelines.trials_of_all_variants(each)).flakes; });
  return advice::recovery_of(history, key, timelines.trials_of_all_variants(key), &fix);
}

ExitStatus run_mark(Invocation& call, const MarkArguments& own) {
  engine::Task& task = call.task();
  advice::Reference reference = advice::read_reference(own.what);
  marks::Mark mark = own.mark;
  marks::mask_secrets(mark);
  mark.repo = reference.repo = mark.repo.empty() ? reference.repo : mark.repo;
  mark.fixed = to_lower(mark.fixed);
  if (own.verdict.empty() && !mark.is_fix()) throw Error("give --as VERDICT, or --fixed COMMIT");
  if (!mark.is_fix()) mark.cause = *parse_cause(own.verdict);
  const Time now = task.now() ? task.now() : std::time(nullptr);
  mark.since = mark_time("--from", own.from, now, -1);
  mark.until = mark_time("--until", own.until, now, +1);
  mark.deadline = mark_time("--deadline", own.deadline, now, +1);

  std::optional<advice::Recovery> recovery;
  std::string effect = "There is no history here to check its name against.";
  if (engine::has_history(task)) {
    const analysis::Analysis analysis =
        engine::judge(task, engine::load_history(task), history::Mode::hindsight,
                      {.marks = mark.is_fix() && std::filesystem::exists(task.config().marks)});
    take_from_history(analysis, reference, mark);
    marks::check_mark(mark);
    if (mark.is_fix()) recovery = recovery_after(mark, analysis.history());
    const size_t covered = marks::overrides_from({mark}, analysis.history()).size();
    if (!covered && !mark.run.empty()) throw Error("run {} has no red that the mark would cover", mark.run);
    effect = recovery ? fmt::format("So far {}.", recovery->phrase())
                      : fmt::format("It covers {} so far.", counted(covered, "red job"));
  } else {
    take_as_typed(reference, mark);
  }
  if (mark.is_fix() || mark.quarantines()) mark.added = now;
  const std::filesystem::path& file = task.config().marks;
  marks::append_mark(file, mark);

  if (call.format() == Format::json) {
    call.out() << report::mark_json(mark, file, recovery) << '\n';
  } else {
    call.page()->paragraph({{fmt::format("Wrote to {} that {}. {}", file.string(), marks::describe(mark), effect)}});
  }
  return ExitStatus::done;
}

}  // namespace

void add_mark_command(CLI::App& program, CommandLine& line) {
  const auto own = std::make_shared<MarkArguments>();
  CLI::App& command = line.add(program, "mark", "Overrule the verdict of a run or a test, or name a test's fix",
                               [own](Invocation& call) { return run_mark(call, *own); });
  command.add_option("WHAT", own->what, "A run's id or URL, a test's name, or job:NAME")->type_name("")->required();
  command.add_option("INPUT", line.arguments.inputs, "A history to look it up in, in place of the store")
      ->type_name("");
  CLI::Option* verdict = command.add_option("--as", own->verdict, "The right verdict")
                             ->type_name("VERDICT")
                             ->check(CLI::IsMember(std::vector<std::string>(kCauseNames.begin(), kCauseNames.end())));
  command.add_option("--fixed", own->mark.fixed, "The commit that fixed the test; its passes count from there")
      ->type_name("COMMIT")
      ->excludes(verdict);
  command.add_option("--until", own->until, "Its end: a time, its last day, or a duration such as 14d")
      ->type_name("TIME");
  command.add_option("--from", own->from, "Leave earlier failures alone")->type_name("TIME");
  command.add_option("--repo", own->mark.repo, "Only in this repository");
  command.add_option("--run", own->mark.run, "Only in this run")->type_name("ID");
  command.add_option("--attempt", own->mark.attempt, "Only in this attempt")->check(CLI::Range(1, 1'000'000));
  command.add_option("--job", own->mark.job, "Only in this job");
  command.add_option("--note", own->mark.note, "Why, for whoever reads the file");
  command.add_option("--owner", own->mark.owner, "Who is to fix the quarantined test");
  command.add_option("--link", own->mark.link, "Where its fix is tracked")->type_name("URL");
  command.add_option("--deadline", own->deadline, "When it should be out of quarantine; written as --until is")
      ->type_name("TIME");
  line.add_now_option(command);
  line.add_marks_option(command);
}

}  // namespace flakecast::cli
