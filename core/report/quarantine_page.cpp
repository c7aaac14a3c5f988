#include <fmt/core.h>

#include "report/advice_pages.hpp"
#include "report/finding_entry.hpp"
#include "report/phrases.hpp"

namespace flakecast::report {
namespace {

void write_stay(Page& page, const advice::QuarantineEntry& entry) {
  if (entry.since) page.row({"Since", Tone::faint}, {{format_minute(entry.since)}});
  if (entry.deadline) {
    page.row({"Deadline", Tone::faint}, {{format_minute(entry.deadline) + (entry.overdue ? ", overdue" : ""),
                                          entry.overdue ? Tone::bad : Tone::plain}});
  }
  if (entry.recovery) page.row({"Passes", Tone::faint}, {{entry.recovery->phrase()}});
  if (!entry.link.empty()) page.row({"Link", Tone::faint}, {{entry.link, Tone::plain, entry.link}});
}

}  // namespace

void write_quarantine(Page& page, const advice::Quarantine& quarantine) {
  const auto write_list = [&](const char* heading, const std::vector<advice::QuarantineEntry>& entries) {
    if (!entries.empty()) page.heading(heading);
    for (size_t rank = 1; const advice::QuarantineEntry& entry : entries) {
      page.row({std::to_string(rank++), Tone::faint}, {{entry.test, Tone::strong}});
      page.row({}, {{entry.cost.reds ? fmt::format("{}; it cost {}", entry.reason, cost_phrase(entry.cost))
                                     : entry.reason}});
      write_owners(page, entry.owners);
      if (&entries == &quarantine.worth_it) write_stay(page, entry);
    }
  };
  if (quarantine.worth_it.empty()) page.paragraph({{"No test is worth quarantining."}});
  write_list("Worth quarantining", quarantine.worth_it);
  write_list("Earned their way back", quarantine.earned_back);
  write_list("Flaky, but not to be left out", quarantine.held_back);
}

}  // namespace flakecast::report
