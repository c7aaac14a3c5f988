#include "phrases.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <flakecast/text.hpp>

namespace flakecast::pages {

std::string tidied(std::string text) {
  static const RE2 line_end("\r\n?", RE2::Latin1);
  static const RE2 wide_space("\xc2\xa0|\xe2\x80\xaf|\t", RE2::Latin1);
  RE2::GlobalReplace(&text, line_end, "\n");
  RE2::GlobalReplace(&text, wide_space, " ");
  return text;
}

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view& line : lines) line = trim(line);
  return lines;
}

std::optional<Outcome> shown_status(std::string_view text) {
  const std::string words = to_lower(trim(text.substr(0, text.find(':'))));
  if (words == "completed successfully") return outcome::pass;
  if (words == "currently running") return outcome::running;
  if (words.starts_with("requires action")) return outcome::unknown;
  return words.empty() ? std::nullopt : parse_outcome(words);
}

bool read_trigger(std::string_view text, Run& run) {
  static const RE2 push(R"(^Commit ([0-9a-f]{7,40}) pushed(?: by (\S+))?)");
  static const RE2 pull_request(R"(^Pull request #(\d+)(?: \w+ by (\S+))?)");
  static const RE2 manual(R"(^Manually run(?: by (\S+))?)");
  if (RE2::PartialMatch(text, push, &run.commit, &run.actor)) {
    run.event = "push";
  } else if (RE2::PartialMatch(text, pull_request, &run.pr, &run.actor)) {
    run.event = "pull_request";
  } else if (RE2::PartialMatch(text, manual, &run.actor)) {
    run.event = "workflow_dispatch";
  } else if (text.starts_with("Scheduled")) {
    run.event = "schedule";
  } else if (text.starts_with("Merge group")) {
    run.event = "merge_group";
  } else if (text.starts_with("Release ")) {
    run.event = "release";
  } else {
    return false;
  }
  return true;
}

bool read_run_link(std::string_view link, Run& run) {
  static const RE2 to_run(R"(^(https?://[^/]+)?/([\w.-]+/[\w.-]+)/actions/runs/(\d+))");
  std::string site;
  if (!RE2::PartialMatch(link, to_run, &site, &run.repo, &run.id)) return false;
  if (!site.empty()) run.url = fmt::format("{}/{}/actions/runs/{}", site, run.repo, run.id);
  return true;
}

std::string job_in_heading(std::string_view heading) {
  static const RE2 place(R"(: \S+#L\d+$)");
  std::string job(heading);
  RE2::Replace(&job, place, "");
  return job;
}

}  // namespace flakecast::pages
