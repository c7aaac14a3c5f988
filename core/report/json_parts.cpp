#include "report/json_parts.hpp"

#include <flakecast/text.hpp>

#include "advice/run_explanation.hpp"

namespace flakecast::report {
namespace {

Json weights_json(const Weights& weights) {
  Json object = Json::object();
  object["change"] = rounded(weights.change);
  object["trunk"] = rounded(weights.trunk);
  object["chance"] = rounded(weights.chance);
  object["blip"] = rounded(weights.blip);
  object["runner"] = rounded(weights.runner);
  object["pool"] = rounded(weights.pool);
  return object;
}

Json test_verdict_json(const TestVerdict& verdict, const Table& table) {
  const Test& test = table.tests()[verdict.test];
  Json object = Json::object();
  object["name"] = table.text(test.name);
  put_text(object, "variant", table.text(test.variant));
  object["verdict"] = to_string(verdict.cause);
  object["confidence"] = rounded(verdict.confidence);
  object["weights"] = weights_json(verdict.weights);
  return object;
}

}  // namespace

Json record_json(const Table& table, const Record& record) {
  Json object = Json::object();
  put_text(object, "repo", table.text(record.repo));
  put_text(object, "workflow", table.text(record.workflow));
  object["run_id"] = table.text(record.run_id);
  object["attempt"] = record.attempt;
  put_text(object, "job", table.text(record.job));
  put_text(object, "job_id", table.text(record.job_id));
  put_text(object, "component", table.text(record.component));
  object["outcome"] = to_string(record.outcome);
  put_time(object, "finished_at", record.finished_at);
  put_text(object, "url", table.text(record.url));
  put_text(object, "log_line", split(table.text(record.log_excerpt), '\n').front());
  put_text(object, "log_url", table.text(record.log_url));
  return object;
}

Json run_facts_json(const History& history, uint32_t run) {
  const Record& last = advice::last_record(history, run);
  Json object = Json::object();
  for (const auto& [key, field] : {std::pair("repo", &Record::repo), std::pair("workflow", &Record::workflow),
                                   std::pair("run_id", &Record::run_id), std::pair("event", &Record::event),
                                   std::pair("branch", &Record::branch), std::pair("commit", &Record::commit)})
    put_text(object, key, history.text(last.*field));
  uint32_t attempt = 1;
  for (const RecordId id : history.records_of(history.runs()[run]))
    attempt = std::max(attempt, history.record(id).attempt);
  object["attempt"] = attempt;
  if (last.pr) object["pr"] = last.pr;
  put_time(object, "finished_at", time_of(last));
  return object;
}

void put_incident_state(Json& object, const model::Incident& incident, Time now) {
  object["id"] = incident.id;
  object["status"] = incident.is_over() ? "resolved" : "open";
  put_time(object, "opened_at", incident.opened_at);
  object.erase("resolution");
  object.erase("resolved_at");
  if (incident.is_over()) {
    object["resolution"] = to_string(incident.resolution);
    put_time(object, "resolved_at", incident.ended_at());
    if (!incident.ending.empty()) object.erase("advice");
  } else if (incident.state == model::Incident::State::fading) {
    put_time(object, "fading_since", incident.state_since);
  }
  if (!incident.confirmed) object["confirmed"] = false;
  put_text(object, "ending", incident.ending);
  object["acknowledged"] = incident.acknowledged;
  if (incident.is_muted(now)) put_time(object, "muted_until", incident.muted_until);
  for (const model::Action& action : incident.actions) {
    Json& entry = object["actions"].emplace_back(Json{{"action", action.action}});
    put_text(entry, "by", action.by);
    put_time(entry, "at", action.at);
  }
  put_text(object, "explained_by", incident.explained_by);
  put_text(object, "merged_into", incident.merged_into);
  object["sinks"] = incident.told;
}

Json cost_json(const model::Cost& cost) {
  return {{"reds", cost.reds}, {"reruns", cost.reruns}, {"runner_minutes", rounded(cost.runner_minutes)}};
}

Json finding_json(const model::ReportedFinding& finding, const History& history, size_t most_evidence) {
  Json object = Json::object();
  object["id"] = finding.id;
  object["kind"] = finding.kind;
  object["role"] = to_string(finding.role.value_or(Role::cause));
  object["severity"] = to_string(finding.severity);
  object["status"] = finding.resolved ? "resolved" : "open";
  if (finding.resolution) object["resolution"] = to_string(*finding.resolution);
  object["title"] = finding.title;
  if (!finding.owners.empty()) object["owners"] = finding.owners;
  for (const auto& entry : finding.subject) {
    std::visit([&](const auto& value) { object["subject"][entry.first] = value; }, entry.second);
  }
  put_time(object, "first_seen", finding.first_seen);
  put_time(object, "last_seen", finding.last_seen);
  if (finding.resolution == Resolution::fixed) put_time(object, "resolved_at", finding.ended_at);
  object["score"] = rounded(finding.score);
  object["detector"] = finding.detector;
  object["details"] = finding.details;
  for (const FlakeCause& cause : finding.causes) {
    Json& entry = object["causes"].emplace_back(
        Json{{"cause", cause.kind}, {"values", cause.values}, {"text", cause.text}, {"detector", cause.detector}});
    put_text(entry, "advice", cause.advice);
  }
  if (finding.symptom) object["symptom"] = finding.symptom->kind;
  put_text(object, "advice", finding.advice);
  put_text(object, "strip", finding.strip);
  object["figures"] = Json::object();
  for (const auto& [name, figure] : finding.figures) object["figures"][name] = rounded(figure);
  object["cost"] = cost_json(finding.cost);
  Json& evidence = object["evidence"] = Json::array();
  for (const RecordId id : std::span(finding.records).last(std::min(finding.records.size(), most_evidence))) {
    evidence.push_back(record_json(history, history.record(id)));
  }
  return object;
}

Json verdict_json(const History& history, const Verdict& verdict, const model::ReportedFinding* finding) {
  Json object = record_json(history, history.record(verdict.record));
  object["verdict"] = to_string(verdict.cause);
  object["confidence"] = rounded(verdict.confidence);
  object["p_retry_pass"] = rounded(verdict.p_retry_pass);
  object["p_own_fault"] = rounded(verdict.p_own_fault);
  object["reason"] = from_abi(verdict.reason);
  put_text(object, "clue", from_abi(verdict.clue));
  put_text(object, "log_excerpt", history.text(history.record(verdict.record).log_excerpt));
  if (finding) object["finding"] = finding->id;
  if (finding && !finding->owners.empty()) object["owners"] = finding->owners;
  object["weights"] = weights_json(verdict.weights);
  Json& tests = object["tests"] = Json::array();
  for (const TestVerdict& test : history.tests_of(verdict)) tests.push_back(test_verdict_json(test, history));
  return object;
}

}  // namespace flakecast::report
