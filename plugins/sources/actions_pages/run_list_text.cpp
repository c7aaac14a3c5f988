#include <re2/re2.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <map>

#include "text_pages.hpp"

namespace flakecast::pages {
namespace {

/// Reads the lines under a run's own. True if they have the compact form, in which the title of each run shares a
/// line with its workflow's name.
bool read_details(Lines lines, Run& run) {
  static const RE2 duration_and_branch(R"((\d+[dhms](?: \d+[dhms])*|In progress|Queued) (\S+))");
  static const RE2 status("Success|Failure|Startup failure|Cancelled|Skipped|Queued|Waiting|In progress");
  bool compact = false;
  for (std::string_view line : lines) {
    std::string first;
    if (!parse_duration(line) && RE2::FullMatch(line, duration_and_branch, &first, &run.branch)) {
      compact = true;
      line = first;
    }
    if (const std::optional<int64_t> seconds = parse_duration(line)) {
      run.duration_s = *seconds;
    } else if (RE2::FullMatch(line, status)) {
      run.outcome = *shown_status(line);
    } else if (run.branch.empty() && !run.duration_s && line.find(' ') == std::string_view::npos &&
               line != "yesterday" && line != "now") {
      run.branch = line;
    }
  }
  return compact;
}

/// The words that all the headings end with.
std::string_view shared_ending(const std::vector<Run*>& runs) {
  std::string_view ending = runs.front()->heading;
  for (const Run* run : runs) {
    while (!ending.empty() && run->heading != ending && !run->heading.ends_with(std::string(" ").append(ending))) {
      ending.remove_prefix(std::min(ending.find(' '), ending.size() - 1) + 1);
    }
  }
  return ending;
}

/// Finds the workflow's name at the end of each heading: one that the page lists, or else what runs with different
/// titles share. Runs of one workflow count down, so where they do not, it stays unknown.
void separate_workflows(std::vector<Run>& runs, Lines above) {
  std::map<std::string_view, std::vector<Run*>> by_last_word;
  for (Run& run : runs) {
    for (const std::string_view listed : above) {
      if (listed.size() > run.workflow.size() && run.heading.ends_with(std::string(" ").append(listed))) {
        run.workflow = listed;
      }
    }
    if (run.workflow.empty()) by_last_word[split(run.heading, ' ').back()].push_back(&run);
  }
  for (const auto& [word, alike] : by_last_word) {
    const bool titles_differ = std::ranges::adjacent_find(alike, std::not_equal_to(), &Run::heading) != alike.end();
    const bool count_down = std::ranges::adjacent_find(alike, std::less_equal(), &Run::number) == alike.end();
    if (!titles_differ || !count_down) continue;
    const std::string_view workflow = shared_ending(alike);
    for (Run* run : alike) run->workflow = workflow;
  }
}

}  // namespace

std::vector<Run> read_run_list_text(Lines lines) {
  static const RE2 run_line(R"((.+?) #(\d+): (.+))");
  static const RE2 trigger_line(R"((.+) #(\d+): ((?:Commit \w+ pushed|Pull request #|Scheduled|Manually run).*))");
  static const RE2 repo_line(R"((?:Actions: |Workflow runs · )([\w.-]+/[\w.-]+).*)");
  static const RE2 total_line(R"([\d,.+]+ workflow runs?(?: results?)?)");
  const bool announced = std::ranges::any_of(lines, [](std::string_view l) { return RE2::FullMatch(l, total_line); });
  std::vector<Run> runs;
  std::vector<size_t> starts;
  std::string repo;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (runs.empty()) RE2::FullMatch(lines[index], repo_line, &repo);
    Run run;
    std::string trigger;
    if (RE2::FullMatch(lines[index], trigger_line, &run.heading, &run.number, &trigger)) {
      read_trigger(trigger, run);
    } else if (announced && RE2::FullMatch(lines[index], run_line, &run.heading, &run.number, &trigger)) {
      // A title of this form has the run's own line under it.
      if (index + 1 < lines.size() && RE2::FullMatch(lines[index + 1], run_line)) continue;
      read_trigger(trigger, run);
    } else {
      continue;
    }
    run.repo = repo;
    runs.push_back(std::move(run));
    starts.push_back(index);
  }
  starts.push_back(lines.size());

  bool compact = false;
  for (size_t index = 0; index < runs.size(); ++index) {
    compact |= read_details(lines.first(starts[index + 1]).subspan(starts[index] + 1), runs[index]);
  }
  if (compact) {
    separate_workflows(runs, lines.first(starts.front()));
  } else {
    for (Run& run : runs) run.workflow = run.heading;
  }
  // A note that quotes one run is no list.
  if (!announced && std::ranges::none_of(runs, [](const Run& run) { return run.duration_s > 0; })) return {};
  return runs;
}

}  // namespace flakecast::pages
