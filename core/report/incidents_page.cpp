#include <fmt/core.h>

#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

#include "report/pages.hpp"
#include "report/phrases.hpp"

namespace flakecast::report {
namespace {

/// " by NAME" for the latest such action; empty if that is unknown.
std::string by_whom(const model::Incident& incident, std::string_view action) {
  const auto found =
      std::ranges::find(incident.actions.rbegin(), incident.actions.rend(), action, &model::Action::action);
  return found == incident.actions.rend() || found->by.empty() ? "" : " by " + found->by;
}

std::string standing_of(const model::Incident& incident, Time now) {
  std::string text = incident.is_over() ? "resolved " + format_minute(incident.ended_at())
                     : incident.state == model::Incident::State::fading ? "seems to be over"
                                                                        : "open";
  if (incident.is_over() && incident.resolution == Resolution::by_hand) text += by_whom(incident, "resolve");
  if (const Time first = incident.first_seen ? incident.first_seen : incident.latest.first_seen)
    text += ", first seen " + format_minute(first);
  if (incident.is_over() && incident.resolution != Resolution::fixed && incident.latest.last_seen)
    text += ", last seen " + format_minute(incident.latest.last_seen);
  if (!incident.confirmed) text += incident.is_over() ? ", never announced" : ", not announced until it is confirmed";
  for (const std::string& owner : incident.latest.facet("owners")) text += ", owned by " + owner;
  if (incident.acknowledged && !incident.is_over()) text += ", acknowledged" + by_whom(incident, "ack");
  if (incident.is_muted(now))
    text += ", muted until " + format_minute(incident.muted_until) + by_whom(incident, "mute");
  if (!incident.explained_by.empty()) text += ", explained by " + incident.explained_by;
  if (!incident.merged_into.empty()) text += ", merged into " + incident.merged_into;
  return text;
}

}  // namespace

void write_incidents(Page& page, std::span<const model::Incident> incidents, Time now) {
  if (incidents.empty()) page.paragraph({{"No incidents.", Tone::good}});
  for (const model::Incident& incident : incidents) {
    page.row(incident.is_over() ? resolution_label(incident.resolution) : severity_label(incident.latest.severity),
             {{.text = incident.id, .verbatim = true}, {" "}, {incident.latest.title, Tone::strong}});
    page.row({}, {{standing_of(incident, now), Tone::faint}});
  }
}

void write_alerts(Page& page, std::span<const model::Alert> alerts, bool is_dry_run) {
  if (alerts.empty()) {
    if (is_dry_run) page.paragraph({{"Nothing would be sent."}});
    return;
  }
  page.heading(fmt::format("{} ({})", is_dry_run ? "Would send" : "Alerts", with_commas(alerts.size())));
  for (const model::Alert& alert : alerts) page.row({alert.sink, Tone::faint}, {{alert.summary}});
}

}  // namespace flakecast::report
