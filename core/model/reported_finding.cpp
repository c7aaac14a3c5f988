#include "model/reported_finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <flakecast/error.hpp>
#include <flakecast/queries.hpp>
#include <flakecast/text.hpp>
#include <set>
#include <tuple>

namespace flakecast::model {
namespace {

constexpr size_t kIdDigits = 10;

/// Where findings are of several repositories, each title says of which.
void name_repositories(std::vector<ReportedFinding>& findings) {
  const auto repos_of = [](const ReportedFinding& finding) { return std::get<1>(finding.subject.at("repos")); };
  std::set<std::string> all;
  for (const ReportedFinding& finding : findings) std::ranges::move(repos_of(finding), std::inserter(all, all.end()));
  for (ReportedFinding& finding : findings) {
    if (all.size() > 1 && !repos_of(finding).empty())
      finding.title += fmt::format(" ({})", listed(repos_of(finding), 2));
  }
}

bool has_passed_since(const History& history, const std::vector<RecordId>& records) {
  std::map<uint32_t, RecordId> last_by_series;
  for (const RecordId id : records) last_by_series[history.links(id).series] = id;
  return std::ranges::all_of(last_by_series, [&](const auto& entry) {
    const Array<RecordId> runs = history.records_of(history.series_of(entry.second));
    return std::any_of(std::ranges::upper_bound(runs, entry.second), runs.end(),
                       [&](RecordId id) { return history.record(id).outcome == outcome::pass; });
  });
}

void complete_ending(ReportedFinding& finding, const History& history) {
  if (!finding.resolved) {
    finding.resolution.reset();
    finding.ended_at = 0;
    return;
  }
  if (!finding.resolution)
    finding.resolution = has_passed_since(history, finding.records) ? Resolution::fixed : Resolution::quiet;
  if (!finding.ended_at) finding.ended_at = finding.last_seen;
}

}  // namespace

ReportedFinding complete_finding(Finding finding, std::string detector, const History& history) {
  std::vector<RecordId>& records = finding.records;
  std::ranges::sort(records);
  records.erase(std::ranges::unique(records).begin(), records.end());
  if (records.empty()) throw Error(R"(it names no "records")");
  if (records.back() >= history.records().size())
    throw Error("it names record {}, which does not exist", records.back());

  const size_t count = history.records().size();
  if (finding.onset && (finding.onset->by >= count || (finding.onset->after != kNone && finding.onset->after >= count)))
    throw Error("its onset names a record that does not exist");

  ReportedFinding reported{std::move(finding)};
  std::set<std::string> repos;
  for (const RecordId id : reported.records) {
    const Record& record = history.record(id);
    if (record.repo) repos.emplace(history.text(record.repo));
    if (!reported.first_seen) reported.first_seen = time_of(record);
    reported.last_seen = time_of(record);
  }
  if (reported.started_at > 0) reported.first_seen = std::min(reported.first_seen, reported.started_at);
  complete_ending(reported, history);
  reported.subject["repos"] = std::vector(repos.begin(), repos.end());
  if (reported.key.empty()) reported.key = reported.title;
  reported.id = stable_hash(fmt::format("{}\n{}", reported.kind, reported.key)).substr(0, kIdDigits);
  for (FlakeCause& cause : reported.causes) cause.detector = detector;
  reported.detector = std::move(detector);
  reported.cost = cost_of(reported.records, history);
  return reported;
}

int gravity_of(Severity severity, std::optional<Role> role) {
  // From the top: critical; a breakage that is a warning; critical flakiness; a warning; info.
  if (severity == Severity::critical) return role == Role::flakiness ? 2 : 4;
  return severity == Severity::info ? 0 : role == Role::breakage ? 3 : 1;
}

bool can_explain(const ReportedFinding& finding, Cause cause) {
  const bool excuses =
      finding.role == Role::flakiness || finding.role == Role::machine_fault || finding.subject.contains("pools");
  return !excuses || (cause != cause::broken && cause != cause::inherited);
}

bool explains_better(const ReportedFinding& a, const ReportedFinding& b, Cause cause) {
  const Role own = cause == cause::flaky                                 ? Role::flakiness
                   : cause == cause::infra                               ? Role::machine_fault
                   : cause == cause::broken || cause == cause::inherited ? Role::breakage
                                                                         : Role::cause;
  const auto rank = [&](const ReportedFinding& finding) {
    return std::pair(finding.role == own, gravity_of(finding.severity, finding.role));
  };
  return rank(a) > rank(b);
}

void rank_findings(std::vector<ReportedFinding>& findings) {
  name_repositories(findings);
  // A cause that came back has the same key as before. The oldest keeps the plain id, so that it never changes.
  std::ranges::stable_sort(findings, {}, [](const ReportedFinding& f) { return f.records.front(); });
  std::set<std::string> taken;
  for (ReportedFinding& finding : findings) {
    while (!taken.insert(finding.id).second) {
      finding.id = stable_hash(fmt::format("{}\n{}", finding.id, finding.first_seen)).substr(0, kIdDigits);
    }
  }
  std::ranges::stable_sort(findings, std::greater(), [](const ReportedFinding& f) {
    return std::tuple(!f.resolved, gravity_of(f.severity, f.role), f.records.size(), f.last_seen);
  });
}

Cost cost_of(const std::vector<RecordId>& records, const History& history) {
  Cost cost;
  for (const RecordId id : records) {
    const Verdict* verdict = history.verdict_of(id);
    if (!verdict) continue;
    const Record& red = history.record(id);
    ++cost.reds;
    cost.reruns += rerun_of(history, id) != kNone;
    if (!verdict->no_runner) cost.runner_minutes += duration_of(red) / 60;
  }
  return cost;
}

}  // namespace flakecast::model
