#include "report/json.hpp"

#include <cmath>
#include <flakecast/time.hpp>
#include <ostream>

#include "report/json_text.hpp"

namespace flakecast {
namespace {

constexpr int kSchema = 1;

double rounded(double value) { return std::round(value * 1e4) / 1e4; }

void put_text(Json& object, const char* key, std::string_view text) {
  if (!text.empty()) object[key] = text;
}

void put_time(Json& object, const char* key, Time time) {
  if (time) object[key] = format_time(time);
}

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
  return object;
}

Json problems_json(const std::vector<Problem>& problems) {
  Json list = Json::array();
  for (const Problem& problem : problems) {
    Json& object = list.emplace_back(Json::object());
    put_text(object, "file", problem.file);
    if (problem.line) object["line"] = problem.line;
    object["reason"] = problem.reason;
    put_text(object, "plugin", problem.plugin);
  }
  return list;
}

Json summary_json(const ScanResult& scan) {
  const Totals totals = count_totals(scan.history);
  Json summary = Json::object();
  put_time(summary, "as_of", scan.history.now());
  summary["runs"] = totals.runs;
  summary["jobs"] = totals.jobs;
  summary["tests"] = totals.tests;
  summary["test_results"] = totals.test_results;
  for (size_t cause = 0; cause < kCauseNames.size(); ++cause) {
    summary["verdicts"][kCauseNames[cause]] = totals.verdicts[cause];
  }
  summary["files_passed_over"] = scan.diagnostics.files_passed_over;
  summary["problems"] = problems_json(scan.diagnostics.problems);
  summary["notes"] = problems_json(scan.diagnostics.notes);
  return summary;
}

Json finding_json(const ReportedFinding& finding, const History& history, size_t most_evidence = SIZE_MAX) {
  Json object = Json::object();
  object["id"] = finding.id;
  object["kind"] = finding.kind;
  object["severity"] = to_string(finding.severity);
  object["status"] = finding.resolved ? "resolved" : "open";
  object["title"] = finding.title;
  for (const auto& entry : finding.subject) {
    std::visit([&](const auto& value) { object["subject"][entry.first] = value; }, entry.second);
  }
  put_time(object, "first_seen", finding.first_seen);
  put_time(object, "last_seen", finding.last_seen);
  object["score"] = rounded(finding.score);
  object["detector"] = finding.detector;
  object["details"] = finding.details;
  put_text(object, "advice", finding.advice);
  put_text(object, "strip", finding.strip);
  object["figures"] = Json::object();
  for (const auto& [name, figure] : finding.figures) object["figures"][name] = rounded(figure);
  object["cost"]["reds"] = finding.cost.reds;
  object["cost"]["reruns"] = finding.cost.reruns;
  object["cost"]["runner_minutes"] = rounded(finding.cost.runner_minutes);
  Json& evidence = object["evidence"] = Json::array();
  for (const RecordId id : std::span(finding.records).last(std::min(finding.records.size(), most_evidence))) {
    evidence.push_back(record_json(history, history.record(id)));
  }
  return object;
}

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

void write_scan_json(std::ostream& out, const ScanResult& scan) {
  Json object = Json::object();
  object["schema"] = kSchema;
  object["summary"] = summary_json(scan);
  Json& findings = object["findings"] = Json::array();
  for (const ReportedFinding& finding : scan.findings) findings.push_back(finding_json(finding, scan.history));
  if (scan.alerts) {
    Json& alerts = object["alerts"] = Json::array();
    for (const Alert& alert : *scan.alerts)
      alerts.push_back({{"sink", alert.sink}, {"envelope", Json::parse(alert.envelope)}});
  }
  out << json_text(object, 2) << '\n';
}

std::string finding_for_alerts(const ReportedFinding& finding, const History& history) {
  constexpr size_t kMostEvidence = 20;
  Json object = finding_json(finding, history, kMostEvidence);
  object["evidence_total"] = finding.records.size();
  return json_text(object);
}

void write_incidents_json(std::ostream& out, std::span<const Incident> incidents, Time now) {
  Json list = Json::array();
  for (const Incident& incident : incidents) {
    Json& object = list.emplace_back(Json::parse(incident.latest.json));
    object["id"] = incident.id;
    object["status"] = incident.is_over() ? "resolved" : "open";
    put_time(object, "opened_at", incident.opened_at);
    if (incident.state != Incident::State::open) {
      put_time(object, incident.is_over() ? "resolved_at" : "fading_since", incident.state_since);
    }
    put_text(object, "ending", incident.ending);
    object["acknowledged"] = incident.acknowledged;
    if (incident.is_muted(now)) put_time(object, "muted_until", incident.muted_until);
    put_text(object, "explained_by", incident.explained_by);
    put_text(object, "merged_into", incident.merged_into);
    object["sinks"] = incident.told;
  }
  out << json_text(list, 2) << '\n';
}

void write_names_json(std::ostream& out, const std::string& key, const std::vector<std::string>& names) {
  out << json_text(Json::object({{key, names}}), 2) << '\n';
}

void write_verdicts_json(std::ostream& out, const History& history, std::span<const VerdictLine> lines) {
  for (const auto& [verdict, finding] : lines) {
    Json object = record_json(history, history.record(verdict->record));
    object["verdict"] = to_string(verdict->cause);
    object["confidence"] = rounded(verdict->confidence);
    object["p_retry_pass"] = rounded(verdict->p_retry_pass);
    object["reason"] = from_abi(verdict->reason);
    put_text(object, "clue", from_abi(verdict->clue));
    if (finding) object["finding"] = finding->id;
    object["weights"] = weights_json(verdict->weights);
    Json& tests = object["tests"] = Json::array();
    for (const TestVerdict& test : history.tests_of(*verdict)) tests.push_back(test_verdict_json(test, history));
    out << json_text(object) << '\n';
  }
}

void write_plugins_json(std::ostream& out, std::span<const PluginEntry> plugins) {
  Json list = Json::array();
  for (const PluginEntry& plugin : plugins) {
    Json& object = list.emplace_back(Json::object());
    object["name"] = plugin.name;
    object["kind"] = to_string(plugin.kind);
    object["summary"] = plugin.summary;
    object["file"] = plugin.file.string();
    std::vector<Option> options = plugin.options;
    for (Option& option : options) {
      if (option.secret) option.fallback.clear();
    }
    object["options"] = Json::parse(to_json(options));
  }
  out << json_text(list, 2) << '\n';
}

void write_rule_tests_json(std::ostream& out, std::span<const RuleTestResult> results) {
  Json failed = Json::array();
  for (const RuleTestResult& result : results) {
    if (result.failures.empty()) continue;
    Json& object = failed.emplace_back(Json::object());
    object["place"] = result.place;
    put_text(object, "name", result.name);
    object["failures"] = result.failures;
  }
  Json object = Json::object();
  object["passed"] = results.size() - failed.size();
  object["failed"] = std::move(failed);
  out << json_text(object, 2) << '\n';
}

}  // namespace flakecast
