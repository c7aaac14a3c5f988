#include <fmt/core.h>

#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

#include "report/pages.hpp"
#include "report/phrases.hpp"

namespace flakecast {
namespace {

std::string standing_of(const Incident& incident, Time now) {
  std::string text = incident.is_over()                          ? "resolved " + format_minute(incident.state_since)
                     : incident.state == Incident::State::fading ? "seems to be over"
                                                                 : "open";
  if (incident.latest.first_seen) text += ", first seen " + format_minute(incident.latest.first_seen);
  if (incident.acknowledged && !incident.is_over()) text += ", acknowledged";
  if (incident.is_muted(now)) text += ", muted until " + format_minute(incident.muted_until);
  if (!incident.explained_by.empty()) text += ", explained by " + incident.explained_by;
  if (!incident.merged_into.empty()) text += ", merged into " + incident.merged_into;
  return text;
}

}  // namespace

void write_incidents(Page& page, std::span<const Incident> incidents, Time now) {
  if (incidents.empty()) page.paragraph({{"No incidents.", Tone::good}});
  for (const Incident& incident : incidents) {
    page.row(severity_label(incident.latest.severity),
             {{.text = incident.id, .verbatim = true}, {" "}, {incident.latest.title, Tone::strong}});
    page.row({}, {{standing_of(incident, now), Tone::faint}});
  }
}

void write_alerts(Page& page, std::span<const Alert> alerts, bool rehearsed) {
  if (alerts.empty()) {
    if (rehearsed) page.paragraph({{"Nothing would be sent."}});
    return;
  }
  page.heading(fmt::format("{} ({})", rehearsed ? "Would send" : "Alerts", with_commas(alerts.size())));
  for (const Alert& alert : alerts) page.row({alert.sink, Tone::faint}, {{alert.summary}});
}

}  // namespace flakecast
