#include "report/hunt_output.hpp"

#include <flakecast/text.hpp>

#include "report/json_parts.hpp"

namespace flakecast::report {
namespace {

struct DiagnosisWords {
  std::string_view word;
  std::string headline;
  std::string_view advice{};
};

DiagnosisWords words_for(const hunt::Findings& findings) {
  using enum hunt::Diagnosis;
  switch (findings.diagnosis) {
    case racy:
      return {"racy", "Racy: it both passes and fails with no other test.",
              "Look in the test for threads, clocks, random numbers and outside services."};
    case load:
      return {"load", "It fails only while the processors are busy.",
              "Wait for the event, in place of a sleep or a short time limit."};
    case polluted:
      return {"polluted", fmt::format("Polluted: it fails after {}.", listed(findings.others)),
              "Undo what is left behind there, or have this test set up its own state."};
    case dependent:
      return {"dependent", fmt::format("Dependent: it passes only after {}.", listed(findings.others)),
              "Move what is set up there into a fixture that this test uses too."};
    case in_suite:
      return {"in_suite", "It failed only among other tests, and none of them was singled out.",
              "Hunt again with more --runs or a longer --budget."};
    case left_over:
      return {"left_over", "It passed alone until the other tests had run, and has failed alone ever since.",
              "Some test leaves a file, a database or a server behind. Clean up, and have the command do so before "
              "each run."};
    case broken:
      return {"broken", "It failed every time that it ran alone."};
    case proven:
      return {"proven", fmt::format("Proven: it no longer fails {} of the time.", percent(findings.old_rate))};
    case unproven:
      return {"unproven",
              fmt::format("Not proven: ruling out a rate of {} takes {} under each condition.",
                          percent(findings.old_rate), counted(findings.passes_needed, "pass", "passes")),
              findings.out_of_time ? "Give a longer --budget, or fewer conditions with --only." : ""};
    case still_fails:
      return {"still_fails", "Not fixed: it failed again.", "Hunt it without --prove to find what the failure takes."};
    case not_reproduced:
      break;
  }
  return {"not_reproduced", "Not reproduced: it did not fail here.",
          "Give the report of a failing run with --from, or more --runs; or hunt on the machine where it fails."};
}

Json count_json(hunt::Count count) { return {{"runs", count.runs}, {"failures", count.failures}}; }

Line count_line(hunt::Count count) {
  return {{fmt::format("failed {} of {}", count.failures, counted(count.runs, "run")),
           count.failures ? Tone::bad : Tone::plain}};
}

}  // namespace

std::string hunt_json(const hunt::Findings& findings) {
  const DiagnosisWords words = words_for(findings);
  Json object{{"test", findings.test}, {"diagnosis", words.word}, {"headline", words.headline}};
  put_text(object, "advice", words.advice);
  put_text(object, "message", findings.message);
  object["conditions"] = Json::object();
  for (const auto& [condition, count] : findings.counts)
    object["conditions"][std::string(hunt::kConditionNames[static_cast<size_t>(condition)])] = count_json(count);
  object["others"] = findings.others;
  if (!findings.others.empty()) object["after_others"] = count_json(findings.after_others);
  if (!findings.command.empty()) object["command"] = findings.command;
  if (findings.passes_needed)
    object.update({{"old_rate", rounded(findings.old_rate)}, {"passes_needed", findings.passes_needed}});
  object.update({{"runs", findings.runs},
                 {"seconds", rounded(findings.seconds)},
                 {"out_of_time", findings.out_of_time},
                 {"interrupted", findings.interrupted},
                 {"notes", findings.notes}});
  return json_text(object, 2);
}

void write_hunt(Page& page, const hunt::Findings& findings) {
  static constexpr auto kLabels = std::to_array({"Alone", "In order", "Shuffled", "Loaded"});
  const DiagnosisWords words = words_for(findings);
  page.title({{findings.test, Tone::strong}});
  page.row({"Found", Tone::faint}, {{words.headline, Tone::strong}});
  for (const auto& [condition, count] : findings.counts)
    page.row({kLabels[static_cast<size_t>(condition)], Tone::faint}, count_line(count));
  if (!findings.others.empty()) page.row({"After it", Tone::faint}, count_line(findings.after_others));
  if (!findings.message.empty())
    page.row({"Says", Tone::faint}, {{.text = std::string(split(findings.message, '\n').front()), .verbatim = true}});
  if (!words.advice.empty()) page.row({"Next", Tone::faint}, {{std::string(words.advice)}});
  for (const std::string& note : findings.notes) page.row({"Note", Tone::faint}, {{note}});
  page.row({"Took", Tone::faint},
           {{fmt::format("{} in {}{}", counted(findings.runs, "run"), format_duration(findings.seconds),
                         findings.interrupted   ? ", and was interrupted"
                         : findings.out_of_time ? ", which is all of the budget"
                                                : "")}});
  if (!findings.command.empty()) page.paragraph({{"The shortest command that failed:"}});
}

std::string hunt_command_text(const hunt::Findings& findings) {
  return findings.command.empty() ? "" : fmt::format("\n    {}\n", printable(runners::shell_text(findings.command)));
}

}  // namespace flakecast::report
