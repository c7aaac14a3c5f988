#include <algorithm>
#include <ranges>

#include "dashboard/time_axis.hpp"
#include "dashboard/views.hpp"
#include "report/advice_json.hpp"

namespace flakecast::dashboard {
namespace {

/// The work of a pool or of one machine.
struct Workload {
  Name name = 0;
  std::vector<RecordId> jobs;
  std::vector<RecordId> faults;  ///< the reds whose verdict is `infra`
  /// The first and last of its records in each finding about machines.
  std::map<const model::ReportedFinding*, std::pair<Time, Time>> findings;
};

bool is_about_machines(const model::ReportedFinding& finding) {
  return !analysis::subject_texts(finding, "pools").empty() || !analysis::subject_texts(finding, "runners").empty();
}

/// Those with most faults first, and then the busiest. `only` names the one that is wanted.
std::vector<Workload> workloads_by(const analysis::Analysis& analysis, const Filter& filter, Name Record::* field,
                                   std::optional<Name> only = {}) {
  const std::string subject_key = field == &Record::pool ? "pools" : "runners";
  const History& history = analysis.history();
  std::map<Name, Workload> workloads;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    const Record& record = history.record(id);
    if (!(record.*field) || record.outcome == outcome::skipped || !filter.has_job(id)) continue;
    if (only && record.*field != *only) continue;
    Workload& workload = workloads[record.*field];
    workload.name = record.*field;
    workload.jobs.push_back(id);
    if (const Verdict* verdict = history.verdict_of(id); verdict && verdict->cause == cause::infra)
      workload.faults.push_back(id);
  }
  for (const model::ReportedFinding& finding : analysis.findings) {
    if (analysis::subject_texts(finding, subject_key).empty() && analysis::subject_texts(finding, "runners").empty())
      continue;
    if (!filter.has(finding)) continue;
    for (const RecordId id : finding.records) {
      const Time time = time_of(history.record(id));
      if (const auto found = workloads.find(history.record(id).*field); found != workloads.end())
        found->second.findings.try_emplace(&finding, time, time).first->second.second = time;
    }
  }
  std::vector<Workload> ranked;
  std::ranges::move(workloads | std::views::values, std::back_inserter(ranked));
  if (filter.names_owner()) std::erase_if(ranked, [](const Workload& workload) { return workload.findings.empty(); });
  std::ranges::stable_sort(ranked, std::greater(), [](const Workload& workload) {
    return std::tuple(!workload.findings.empty(), workload.faults.size(), workload.jobs.size());
  });
  return ranked;
}

report::Json workload_json(const History& history, const TimeAxis& axis, const Workload& workload) {
  report::Json marks = report::Json::array();
  for (const auto& [finding, times] : workload.findings) {
    report::Json& mark =
        marks.emplace_back(report::Json{{"id", finding->id}, {"kind", finding->kind}, {"title", finding->title}});
    report::put_time(mark, "from", times.first);
    report::put_time(mark, "to", times.second);
  }
  return {{"name", history.text(workload.name)},
          {"jobs", axis.count(history, workload.jobs)},
          {"faults", axis.count(history, workload.faults)},
          {"marks", std::move(marks)}};
}

/// The runners of a pool, or the pools of a runner: those with most faults first, and then the busiest.
void put_related(report::Json& object, const History& history, const Workload& workload, Name Record::* field) {
  constexpr size_t kMostRelated = 200;
  std::map<Name, std::pair<uint32_t, uint32_t>> counts;
  for (const RecordId id : workload.faults) ++counts[history.record(id).*field].first;
  for (const RecordId id : workload.jobs) ++counts[history.record(id).*field].second;
  counts.erase(0);
  std::vector<std::pair<Name, std::pair<uint32_t, uint32_t>>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  object["related_total"] = ranked.size();
  report::Json& list = object["related"] = report::Json::array();
  for (const auto& [name, count] : ranked | std::views::take(kMostRelated))
    list.push_back({{"name", history.text(name)}, {"faults", count.first}, {"jobs", count.second}});
}

}  // namespace

report::Json machine_view(const Snapshot& snapshot, Name Record::* field, std::string_view name) {
  const analysis::Analysis& analysis = snapshot.analysis();
  const History& history = analysis.history();
  const advice::Machine machine{field, history.find_name(name)};
  const std::vector<Workload> workloads = workloads_by(analysis, Filter(analysis), field, machine.name);
  if (workloads.empty()) return nullptr;
  const Workload& workload = workloads.front();
  report::Json object = report::Json::parse(report::explanation_json(analysis, {.machine = machine}));
  for (report::Json& finding : object["findings"]) {
    finding = brief_json(snapshot,
                         *std::ranges::find(analysis.findings, finding.value("id", ""), &model::ReportedFinding::id));
  }
  const TimeAxis axis(history, 90);
  object["axis"] = axis.json();
  object["workload"] = workload_json(history, axis, workload);
  object.erase("reds");
  object["lost"] = evidence_json(history, workload.faults, false);
  put_related(object, history, workload, field == &Record::pool ? &Record::runner : &Record::pool);
  return object;
}

report::Json runners_view(const Snapshot& snapshot, const Filter& filter) {
  constexpr size_t kMostPools = 200;
  constexpr size_t kMostMachines = 20;
  constexpr size_t kMostBriefs = 100;
  const analysis::Analysis& analysis = snapshot.analysis();
  const TimeAxis axis(analysis.history(), 90);
  const std::vector<Workload> pools = workloads_by(analysis, filter, &Record::pool);
  report::Json object{{"axis", axis.json()},
                      {"pools_total", pools.size()},
                      {"pools", report::Json::array()},
                      {"machines", report::Json::array()},
                      {"incidents", report::Json::array()}};
  for (const Workload& pool : pools | std::views::take(kMostPools))
    object["pools"].push_back(workload_json(analysis.history(), axis, pool));
  for (const Workload& machine : workloads_by(analysis, filter, &Record::runner)) {
    if (!machine.findings.empty() && object["machines"].size() < kMostMachines)
      object["machines"].push_back(workload_json(analysis.history(), axis, machine));
  }
  for (const model::ReportedFinding& finding : analysis.findings) {
    if (is_about_machines(finding) && filter.has(finding) && object["incidents"].size() < kMostBriefs)
      object["incidents"].push_back(brief_json(snapshot, finding));
  }
  return object;
}

}  // namespace flakecast::dashboard
