#include <algorithm>

#include "dashboard/time_axis.hpp"
#include "dashboard/views.hpp"

namespace flakecast {
namespace {

constexpr size_t kMostIncidents = 2000;

Json stored_json(const Incident& incident, Time now) {
  Json object = Json::parse(incident.latest.json);
  put_incident_state(object, incident, now);
  return object;
}

Json evidence_json(const History& history, std::span<const RecordId> records) {
  constexpr size_t kMostEvidence = 50;
  Json list = Json::array();
  for (const RecordId id : records.last(std::min(records.size(), kMostEvidence))) {
    const Record& record = history.record(id);
    Json& object = list.emplace_back(record_json(history, record));
    put_text(object, "runner", history.text(record.runner));
    put_text(object, "commit", history.text(record.commit));
    if (const Verdict* verdict = history.verdict_of(id)) {
      object["verdict"] = to_string(verdict->cause);
      object["reason"] = from_abi(verdict->reason);
    }
  }
  return list;
}

Json alerts_json(std::span<const AlertFate> alerts) {
  Json list = Json::array();
  for (const AlertFate& alert : alerts) {
    Json& object = list.emplace_back(Json{{"sink", alert.sink}, {"summary", alert.summary}, {"status", alert.status}});
    put_text(object, "queued_at", Json::parse(alert.envelope).value("time", ""));
    put_time(object, "tried_at", alert.tried_at);
    put_text(object, "reason", alert.reason);
  }
  return list;
}

}  // namespace

Json brief_json(const Snapshot& snapshot, const ReportedFinding& finding) {
  Json object = finding_json(finding, snapshot.history(), 0);
  object.erase("evidence");
  object["owners"] = snapshot.owners_of(finding);
  if (const Incident* incident = snapshot.incident(finding.id)) {
    put_incident_state(object, *incident, snapshot.history().now());
  } else if (const ReportedFinding* graver = snapshot.explanation_of(finding)) {
    object["explained_by"] = graver->id;
  }
  return object;
}

std::vector<Json> all_briefs(const Snapshot& snapshot) {
  std::vector<Json> briefs;
  std::set<std::string_view> found;
  for (const ReportedFinding& finding : snapshot.judged().findings) {
    briefs.push_back(brief_json(snapshot, finding));
    found.insert(finding.id);
  }
  for (const Incident& incident : snapshot.incidents()) {
    if (found.contains(incident.id) || !incident.merged_into.empty()) continue;
    briefs.emplace_back(stored_json(incident, snapshot.history().now())).erase("evidence");
  }
  std::ranges::stable_sort(briefs, std::greater(), [](const Json& brief) {
    return std::pair(brief.at("status") == "open", parse_severity(brief.at("severity").get_ref<const std::string&>()));
  });
  return briefs;
}

Json incidents_view(const Snapshot& snapshot) {
  std::vector<Json> briefs = all_briefs(snapshot);
  const size_t total = briefs.size();
  briefs.resize(std::min(total, kMostIncidents));
  return {{"total", total}, {"incidents", briefs}};
}

Json incident_view(const Snapshot& snapshot, std::string_view id) {
  const Judged judged = snapshot.judged();
  const auto finding = std::ranges::find(judged.findings, id, &ReportedFinding::id);
  Json object;
  if (finding != judged.findings.end()) {
    const TimeAxis axis(judged.history, 120);
    object = brief_json(snapshot, *finding);
    object["evidence"] = evidence_json(judged.history, finding->records);
    object["evidence_total"] = finding->records.size();
    object["axis"] = axis.json();
    object["counts"] = axis.count(judged.history, finding->records);
  } else if (const Incident* incident = snapshot.incident(id)) {
    object = stored_json(*incident, judged.history.now());
  } else {
    return nullptr;
  }
  if (!snapshot.has_store()) return object;
  if (const auto alerts = snapshot.alerts_about(id)) {
    object["alerts"] = alerts_json(*alerts);
  } else {
    object["alerts_unavailable"] = true;
  }
  return object;
}

Json flaky_view(const Snapshot& snapshot) {
  const TimeAxis axis(snapshot.history(), 45);
  Json list = Json::array();
  size_t total = 0;
  for (const ReportedFinding& finding : snapshot.judged().findings) {
    if ((finding.kind != "flaky_test" && finding.kind != "flaky_job") || ++total > kMostIncidents) continue;
    list.emplace_back(brief_json(snapshot, finding))["counts"] = axis.count(snapshot.history(), finding.records);
  }
  return {{"axis", axis.json()}, {"total", total}, {"flaky", std::move(list)}};
}

}  // namespace flakecast
