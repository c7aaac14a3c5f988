#include <algorithm>

#include "dashboard/time_axis.hpp"
#include "dashboard/views.hpp"

namespace flakecast::dashboard {
namespace {

constexpr size_t kMostIncidents = 2000;

report::Json stored_json(const model::Incident& incident, Time now) {
  report::Json object = report::Json::parse(incident.latest.json);
  report::put_incident_state(object, incident, now);
  return object;
}

report::Json alerts_json(std::span<const model::AlertState> alerts) {
  report::Json list = report::Json::array();
  for (const model::AlertState& alert : alerts) {
    report::Json& object =
        list.emplace_back(report::Json{{"sink", alert.sink}, {"summary", alert.summary}, {"status", alert.status}});
    report::put_text(object, "queued_at", report::Json::parse(alert.envelope).value("time", ""));
    report::put_time(object, "tried_at", alert.tried_at);
    report::put_text(object, "reason", alert.reason);
  }
  return list;
}

}  // namespace

report::Json evidence_json(const History& history, std::span<const RecordId> records, bool all) {
  report::Json list = report::Json::array();
  for (const RecordId id : all ? records : records.last(std::min(records.size(), kEvidenceAtFirst))) {
    const Record& record = history.record(id);
    report::Json& object = list.emplace_back(report::record_json(history, record));
    report::put_text(object, "runner", history.text(record.runner));
    report::put_text(object, "commit", history.text(record.commit));
    if (const Verdict* verdict = history.verdict_of(id)) {
      object["verdict"] = to_string(verdict->cause);
      object["reason"] = from_abi(verdict->reason);
    }
  }
  return list;
}

report::Json brief_json(const Snapshot& snapshot, const model::ReportedFinding& finding) {
  report::Json object = report::finding_json(finding, snapshot.history(), 0);
  object.erase("evidence");
  object["owners"] = finding.owners;
  if (const model::Incident* incident = snapshot.incident(finding.id)) {
    report::put_incident_state(object, *incident, snapshot.history().now());
  } else if (const model::ReportedFinding* graver = snapshot.explanation_of(finding)) {
    object["explained_by"] = graver->id;
  }
  return object;
}

std::vector<report::Json> all_briefs(const Snapshot& snapshot, const Filter& filter) {
  std::vector<report::Json> briefs;
  std::set<std::string_view> found;
  for (const model::ReportedFinding& finding : snapshot.analysis().findings) {
    if (filter.has(finding)) briefs.push_back(brief_json(snapshot, finding));
    found.insert(finding.id);
  }
  for (const model::Incident& incident : snapshot.incidents()) {
    if (found.contains(incident.id) || !incident.merged_into.empty() || !filter.has(incident)) continue;
    briefs.emplace_back(stored_json(incident, snapshot.history().now())).erase("evidence");
  }
  std::ranges::stable_sort(briefs, std::greater(), [](const report::Json& brief) {
    const Severity severity =
        parse_severity(brief.at("severity").get_ref<const std::string&>()).value_or(Severity::info);
    return std::pair(brief.at("status") == "open", model::gravity_of(severity, parse_role(brief.value("role", ""))));
  });
  return briefs;
}

report::Json incidents_view(const Snapshot& snapshot, const Filter& filter) {
  std::vector<report::Json> briefs = all_briefs(snapshot, filter);
  const size_t total = briefs.size();
  briefs.resize(std::min(total, kMostIncidents));
  return {{"total", total}, {"incidents", briefs}};
}

report::Json incident_view(const Snapshot& snapshot, std::string_view id, bool all_evidence) {
  const analysis::Analysis& analysis = snapshot.analysis();
  const auto finding = std::ranges::find(analysis.findings, id, &model::ReportedFinding::id);
  report::Json object;
  if (finding != analysis.findings.end()) {
    const TimeAxis axis = TimeAxis::around(analysis.history(), finding->first_seen,
                                           finding->resolved ? finding->last_seen : analysis.history().now());
    object = brief_json(snapshot, *finding);
    object["evidence"] = evidence_json(analysis.history(), finding->records, all_evidence);
    object["evidence_total"] = finding->records.size();
    object["axis"] = axis.json();
    object["counts"] = axis.count(analysis.history(), finding->records);
  } else if (const model::Incident* incident = snapshot.incident(id)) {
    object = stored_json(*incident, analysis.history().now());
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

report::Json flaky_view(const Snapshot& snapshot, const Filter& filter) {
  const TimeAxis axis(snapshot.history(), 45);
  report::Json list = report::Json::array();
  size_t total = 0;
  for (const model::ReportedFinding& finding : snapshot.analysis().findings) {
    if (finding.role != Role::flakiness || !filter.has(finding) || ++total > kMostIncidents) continue;
    list.emplace_back(brief_json(snapshot, finding))["counts"] = axis.count(snapshot.history(), finding.records);
  }
  return {{"axis", axis.json()}, {"total", total}, {"flaky", std::move(list)}};
}

}  // namespace flakecast::dashboard
