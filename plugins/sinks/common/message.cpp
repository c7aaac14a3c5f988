#include "common/message.hpp"

#include <algorithm>
#include <flakecast/http.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <nlohmann/json.hpp>
#include <tuple>

namespace flakecast::sinks {
namespace {

using nlohmann::json;

constexpr size_t kLongestText = 500;
constexpr size_t kLongestUrl = 1000;
constexpr size_t kDetailsShown = 8;
constexpr size_t kEvidenceShown = 5;

std::string one_line(std::string_view text) { return shorten(printable(text), kLongestText); }

/// Null if there is none.
const json& member(const json& object, const char* key) {
  static const json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

template <class T>
T value_at(const json& object, const char* key) {
  const json& value = member(object, key);
  return value.is_null() ? T{} : value.get<T>();
}

std::string text_at(const json& object, const char* key) { return one_line(value_at<std::string>(object, key)); }

std::vector<std::string> texts_at(const json& object, const char* key) {
  std::vector<std::string> texts;
  for (const json& text : member(object, key)) texts.push_back(one_line(text.get<std::string>()));
  return texts;
}

std::string link_of(const json& object) {
  const auto url = value_at<std::string>(object, object.contains("log_url") ? "log_url" : "url");
  const bool plain =
      url.size() <= kLongestUrl && url == printable(url) && url.find_first_of(" <>|\"") == std::string::npos;
  return plain && is_http_url(url) ? url : "";
}

std::string when_phrase(const Incident& incident, Time last_seen) {
  if (!incident.first_seen) return {};
  const std::string first = format_minute(incident.first_seen);
  if (last_seen - incident.first_seen < kMinute)
    return fmt::format("{} {} UTC", incident.resolved ? "at" : "since", first);
  if (incident.resolved) return fmt::format("from {} to {} UTC", first, format_minute(last_seen));
  return fmt::format("since {} UTC, last seen {}", first, format_minute(last_seen));
}

std::string cost_phrase(const json& cost) {
  std::vector<std::string> parts;
  if (const auto reds = value_at<int64_t>(cost, "reds")) parts.push_back(counted(reds, "red job"));
  if (const auto reruns = value_at<int64_t>(cost, "reruns")) parts.push_back(counted(reruns, "re-run"));
  if (const auto minutes = value_at<double>(cost, "runner_minutes"); minutes >= 1) {
    parts.push_back(format_duration(minutes * kMinute) + " of runner time");
  }
  return listed(parts);
}

Evidence read_evidence(const json& record) {
  std::string text = text_at(record, "job");
  if (text.empty()) text = text_at(record, "workflow");
  if (const std::string run = text_at(record, "run_id"); !run.empty())
    text += (text.empty() ? "run " : " in run ") + run;
  if (const auto attempt = value_at<int64_t>(record, "attempt"); attempt > 1)
    text += fmt::format(", attempt {}", attempt);
  if (const std::string line = text_at(record, "log_line"); !line.empty()) text += ", line " + line;
  return {text.empty() ? "a job" : shorten(text, kLongestText / 2), link_of(record)};
}

Incident read_incident(const json& finding) {
  Incident incident;
  incident.id = one_line(finding.at("id").get<std::string>());
  incident.title = one_line(finding.at("title").get<std::string>());
  incident.kind = text_at(finding, "kind");
  incident.severity = parse_severity(text_at(finding, "severity")).value_or(Severity::warning);
  incident.resolved = text_at(finding, "status") == "resolved";
  incident.first_seen = parse_time(text_at(finding, "first_seen"));
  incident.resolution = text_at(finding, "resolution");
  // The time at which flakecast closed an incident is not the end of its cause.
  const bool has_ended = finding.contains("resolved_at") && incident.resolution == "fixed";
  incident.when = when_phrase(incident, parse_time(text_at(finding, has_ended ? "resolved_at" : "last_seen")));
  // A statistical finding is never certain, however its score rounds.
  if (const auto score = value_at<double>(finding, "score"); score > 0 && incident.resolution.empty())
    incident.confidence = percent(std::min(score, 0.99));
  incident.cost = cost_phrase(member(finding, "cost"));
  incident.repos = shorten(listed(texts_at(member(finding, "subject"), "repos")), kLongestText);
  incident.owners = shorten(listed(texts_at(finding, "owners")), kLongestText);
  incident.slack_ids = texts_at(member(finding, "notify"), "slack");
  incident.addresses = texts_at(member(finding, "notify"), "email");
  incident.details = texts_at(finding, "details");
  incident.details.resize(std::min(incident.details.size(), kDetailsShown));
  incident.advice = text_at(finding, "advice");
  incident.url = link_of(finding);

  const json& records = member(finding, "evidence");
  const size_t shown = std::min(records.size(), kEvidenceShown);
  for (size_t i = 1; i <= shown; ++i) incident.evidence.push_back(read_evidence(records.at(records.size() - i)));
  incident.more_evidence = std::max(records.size(), value_at<size_t>(finding, "evidence_total")) - shown;
  return incident;
}

std::string incident_headline(const Message& message) {
  static const std::map<std::string_view, std::string_view> labels{
      {"test", "Test alert"},     {"reopened", "Reopened"},         {"worse", "Worse"},
      {"wider", "Spreading"},     {"reminder", "Still open"},       {"updated", "Updated"},
      {"resolved", "Resolved"},   {"critical", "Critical"},         {"warning", "Warning"},
      {"info", "Info"},           {"quarantined", "Quarantined"},   {"overdue", "Overdue"},
      {"not_fixed", "Not fixed"}, {"released", "Out of quarantine"}};
  static const std::map<std::string_view, std::string_view> endings{
      {"fixed", "Resolved (fixed)"},
      {"quiet", "Resolved (quiet, not known to be fixed)"},
      {"withdrawn", "Resolved (withdrawn, a false alarm)"},
      {"merged", "Resolved (merged into another)"},
      {"by_hand", "Resolved (by hand)"}};
  const Incident& incident = message.incidents.front();
  if (endings.contains(incident.resolution))
    return fmt::format("{}: {}", endings.at(incident.resolution), incident.title);
  const std::string_view key = labels.contains(message.change)  ? std::string_view(message.change)
                               : labels.contains(message.event) ? std::string_view(message.event)
                                                                : to_string(incident.severity);
  return fmt::format("{}: {}", labels.at(key), incident.title);
}

std::string digest_headline(const std::vector<Incident>& incidents, std::string_view reason, int64_t cut) {
  const std::string_view label = reason == "backlog"  ? "First scan"
                                 : reason == "storm"  ? "Many changes at once"
                                 : reason == "resend" ? "Catching up"
                                 : reason == "daily"  ? "Daily digest"
                                 : reason == "weekly" ? "Weekly digest"
                                                      : "Digest";
  const int64_t resolved = std::ranges::count(incidents, true, &Incident::resolved);
  const std::string open = counted(std::ssize(incidents) - resolved, "open incident");
  return fmt::format("{}: {}{}{}", label, open, resolved ? fmt::format(", {} resolved", with_commas(resolved)) : "",
                     cut ? fmt::format(", and {} more", with_commas(cut)) : "");
}

}  // namespace

Message read_message(std::string_view envelope) try {
  const json object = json::parse(envelope);
  Message message;
  message.json = object.dump();
  message.topic = text_at(object, "topic");
  message.alert_id = one_line(object.at("alert_id").get<std::string>());
  message.event = text_at(object, "event");
  message.change = text_at(object, "change");
  message.time = text_at(object, "time");
  if (message.is_incident()) {
    message.incidents.push_back(read_incident(object.at("finding")));
    message.incidents.front().resolved |= message.event == "resolved";
    message.headline = incident_headline(message);
    return message;
  }
  for (const json& finding : object.at("findings")) message.incidents.push_back(read_incident(finding));
  std::ranges::sort(message.incidents, std::greater(), [](const Incident& incident) {
    return std::tuple(!incident.resolved, incident.severity, incident.first_seen, std::string_view(incident.id));
  });
  message.headline = digest_headline(message.incidents, text_at(object, "reason"),
                                     value_at<int64_t>(member(object, "cut"), "findings"));
  return message;
} catch (const json::exception& error) {
  throw Error("the envelope cannot be read: {}", printable(error.what()));
}

}  // namespace flakecast::sinks
