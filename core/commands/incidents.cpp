#include <flakecast/time.hpp>

#include "commands/command.hpp"
#include "engine/incident_update.hpp"
#include "incidents/tracking.hpp"
#include "report/json.hpp"
#include "report/pages.hpp"

namespace flakecast::commands {
namespace {

constexpr size_t kMostActionsKept = 20;

void show_incidents(Call& call, std::span<const model::Incident> incidents) {
  if (call.wants_json()) {
    report::write_incidents_json(call.out(), incidents, call.task().now());
  } else {
    report::write_incidents(*call.page(), incidents, call.task().now());
  }
}

void list_incidents(Call& call) {
  call.task().existing_store(store::Access::read);
  std::vector<model::Incident> incidents = call.task().incidents();
  if (!call.flag("all"))
    std::erase_if(incidents, [](const model::Incident& i) { return i.is_over() || !i.merged_into.empty(); });
  std::ranges::stable_sort(incidents, std::greater(), [](const model::Incident& incident) {
    return std::tuple(!incident.is_over(), incident.latest.severity, incident.latest.last_seen);
  });
  show_incidents(call, incidents);
}

void act_on_incident(Call& call, const char* action, const std::function<void(model::Incident&, Time)>& change) {
  const Time now = call.task().now();
  const auto act = [&](model::Incident& incident) {
    change(incident, now);
    if (incident.actions.size() >= kMostActionsKept) incident.actions.erase(incident.actions.begin());
    incident.actions.push_back({action, call.actor(), now});
  };
  show_incidents(call, std::array{engine::amend_incident(call.task(), call.text("id"), act)});
}

void acknowledge(Call& call) {
  act_on_incident(call, "ack", [](model::Incident& incident, Time) { incident.acknowledged = true; });
}

void mute(Call& call) {
  const int64_t seconds = parse_duration(call.text("for")).value_or(0);
  if (seconds == 0) throw Error(R"(--for must be a duration such as 4h or 14d, not "{}")", call.text("for"));
  act_on_incident(call, "mute", [&](model::Incident& incident, Time now) {
    incident.muted_at = now;
    incident.muted_until = now + seconds;
  });
}

void unmute(Call& call) {
  act_on_incident(call, "unmute", [](model::Incident& incident, Time) { incident.muted_until = 0; });
}

void resolve(Call& call) { act_on_incident(call, "resolve", incidents::resolve_by_hand); }

}  // namespace

std::vector<Command> incident_commands() {
  using config::Right;
  const Parameter id{.name = "id", .help = "The incident's id, or its start", .required = true};
  const Parameter length{.name = "for", .help = "How long, such as 4h or 14d", .required = true};
  std::vector<Command> all{
      {"incidents",
       "List the open incidents",
       Right::read,
       {{"all", "Also list those that are over", Parameter::Type::flag}},
       list_incidents},
      {"ack", "Hear no more of an incident until it gets worse or ends", Right::act, {id}, acknowledge},
      {"mute", "Hear nothing of an incident for a while", Right::act, {id, length}, mute},
      {"unmute", "Hear of an incident again", Right::act, {id}, unmute},
      {"resolve", "Call an incident over, until it fails another job", Right::act, {id}, resolve}};
  for (Command& command : all) command.needs = Needs::nothing;
  return all;
}

}  // namespace flakecast::commands
