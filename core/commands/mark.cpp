#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "advice/recovery.hpp"
#include "advice/run_explanation.hpp"
#include "commands/command.hpp"
#include "engine/analysing.hpp"
#include "engine/reading.hpp"
#include "report/advice_json.hpp"

namespace flakecast::commands {
namespace {

/// A time, or a duration from `now` in the given direction.
Time mark_time(std::string_view option, const std::string& text, Time now, int direction) try {
  if (const auto seconds = parse_duration(text)) return now + direction * *seconds;
  return direction > 0 ? marks::end_of_mark(parse_time(text), text) : parse_time(text);
} catch (const Error& error) {
  throw Error("{}: {}", option, error.what());
}

void take_as_typed(const advice::Reference& reference, marks::Mark& mark) {
  using Kind = advice::Reference::Kind;
  if (reference.kind == Kind::pull_request || reference.kind > Kind::job)
    throw Error("a mark is for a run, a job or a test");
  const bool is_run = reference.kind == Kind::any ? reference.name.find_first_not_of("0123456789") == std::string::npos
                                                  : reference.kind == Kind::run;
  (is_run ? mark.run : reference.kind == Kind::job ? mark.job : mark.test) = reference.name;
}

/// Returns how many repositories have the test or the job.
size_t take_from_history(const analysis::Analysis& analysis, const advice::Reference& reference, bool needs_repo,
                         marks::Mark& mark) {
  const History& history = analysis.history();
  const advice::LookupResult found = advice::look_up(analysis, reference);
  if (found.finding || found.pull_request || found.machine || !found.commit.empty())
    throw Error("a mark is for a run, a job or a test");
  if (found.tests.size() > 1) {
    throw Error(R"("{}" fits {}: {})", reference.name, counted(found.tests.size(), "test"), listed(found.tests));
  }
  if (!found.job.empty()) mark.job = found.job;
  if (!found.tests.empty()) mark.test = found.tests.front();
  if (needs_repo && mark.repo.empty() && found.repos.size() == 1) mark.repo = found.repos.front();
  for (const uint32_t run : found.runs) {
    mark.run = history.text(advice::last_record(history, run).run_id);
    mark.repo = history.text(advice::last_record(history, run).repo);
  }
  return found.repos.size();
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

/// All but what it is about.
marks::Mark mark_of(const Call& call, Time now) {
  marks::Mark mark{.repo = call.text("repo"),
                   .run = call.text("run"),
                   .job = call.text("job"),
                   .attempt = call.number("attempt").value_or(0),
                   .cause = parse_cause(call.text("as")).value_or(cause::unknown),
                   .since = mark_time("--from", call.text("from"), now, -1),
                   .until = mark_time("--until", call.text("until"), now, +1),
                   .note = call.text("note"),
                   .by = call.actor(),
                   .fixed = to_lower(call.text("fixed")),
                   .owner = call.text("owner"),
                   .link = call.text("link"),
                   .deadline = mark_time("--deadline", call.text("deadline"), now, +1)};
  if (call.text("as").empty() != mark.is_fix()) throw Error("give --as VERDICT, or --fixed COMMIT");
  marks::mask_secrets(mark);
  return mark;
}

void run_mark(Call& call) {
  engine::Task& task = call.task();
  advice::Reference reference = advice::read_reference(call.text("what"));
  const Time now = task.now() ? task.now() : std::time(nullptr);
  marks::Mark mark = mark_of(call, now);
  mark.repo = reference.repo = mark.repo.empty() ? reference.repo : mark.repo;

  std::optional<advice::Recovery> recovery;
  std::string effect = "There is no history here to check its name against.";
  if (engine::has_history(task)) {
    const analysis::Analysis analysis =
        engine::judge(task, engine::load_history(task), history::Mode::hindsight,
                      {.marks = mark.is_fix() && std::filesystem::exists(task.config().marks)});
    const size_t repos = take_from_history(analysis, reference, task.is_confined(), mark);
    marks::check_mark(mark);
    if (mark.is_fix()) recovery = recovery_after(mark, analysis.history());
    const size_t covered = marks::overrides_from({mark}, analysis.history()).size();
    if (!covered && !mark.run.empty()) throw Error("run {} has no red that the mark would cover", mark.run);
    effect = recovery ? fmt::format("So far {}.", recovery->phrase())
                      : fmt::format("It covers {} so far.", counted(covered, "red job"));
    if (repos > 1 && mark.repo.empty())
      effect += fmt::format(" It holds in {} repositories; --repo chooses one.", repos);
  } else {
    take_as_typed(reference, mark);
  }
  if (!task.scope().has(mark.repo)) throw Error("say with --repo which of the token's repositories the mark is for");
  if (mark.is_fix() || mark.quarantines()) mark.added = now;
  const std::filesystem::path& file = task.config().marks;
  marks::append_mark(file, mark);

  if (call.wants_json()) {
    call.out() << report::mark_json(mark, file, recovery) << '\n';
  } else {
    call.page()->paragraph({{fmt::format("Wrote to {} that {}. {}", file.string(), marks::describe(mark), effect)}});
  }
}

}  // namespace

Command mark_command() {
  return {"mark",
          "Overrule the verdict of a run or a test, or name a test's fix",
          config::Right::act,
          {{.name = "what", .help = "A run's id or URL, a test's name, or job:NAME", .required = true},
           {.name = "as", .help = "The right verdict", .choices = {kCauseNames.begin(), kCauseNames.end()}},
           {"fixed", "The commit that fixed the test; its passes count from there"},
           {"until", "Its end: a time, its last day, or a duration such as 14d"},
           {"from", "Leave failures before this time alone"},
           {"repo", "Only in this repository"},
           {"run", "Only in the run with this id"},
           {"attempt", "Only in this attempt", Parameter::Type::number},
           {"job", "Only in this job"},
           {"note", "Why, for whoever reads the file"},
           {"owner", "Who is to fix the quarantined test"},
           {"link", "The address at which its fix is tracked"},
           {"deadline", "When it should be out of quarantine; written as --until is"}},
          run_mark};
}

}  // namespace flakecast::commands
