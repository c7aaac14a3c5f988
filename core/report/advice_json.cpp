#include "report/advice_json.hpp"

#include <flakecast/http.hpp>

#include "advice/test_explanation.hpp"
#include "report/json_parts.hpp"

namespace flakecast::report {
namespace {

/// Of the reds of a finding, the failures of a test, or the tests that fit a part of a name.
constexpr size_t kMostListed = 100;

template <class T>
std::span<const T> latest_of(const std::vector<T>& items) {
  return std::span(items).last(std::min(items.size(), kMostListed));
}

Json reds_json(const History& history, std::span<const advice::RedExplanation> reds) {
  Json list = Json::array();
  for (const advice::RedExplanation& red : reds) {
    const Verdict& verdict = *red.verdict;
    Json& object = list.emplace_back(verdict_json(history, verdict, red.finding));
    put_text(object, "pool", history.text(history.record(verdict.record).pool));
    object["tries"] = history.letters(history.sequence_of(verdict.record));
    put_text(object, "line", from_abi(verdict.text.line));
    object["evidence_for"] = red.evidence.pro;
    object["evidence_against"] = red.evidence.contra;
  }
  return list;
}

void put_explanation(Json& object, const History& history, const advice::RunExplanation& explanation) {
  object["headline"] = explanation.headline;
  object["answer"] = answer_name(explanation.answer);
  if (explanation.p_retry_pass) object["p_retry_pass"] = rounded(*explanation.p_retry_pass);
  object["jobs"] = explanation.jobs;
  object["reds"] = reds_json(history, explanation.reds);
  object["mended"] = reds_json(history, explanation.rerun);
}

void put_runs(Json& object, const History& history, const advice::RunExplanation& explanation) {
  put_explanation(object, history, explanation);
  for (const uint32_t run : explanation.runs) object["runs"].push_back(run_facts_json(history, run));
}

Json test_or_job_json(const History& history, std::string_view about, const advice::TestOrJobExplanation& explanation) {
  Json object{
      {"about", about}, {"name", explanation.name}, {"headline", explanation.headline}, {"strip", explanation.strip()}};
  put_tallies(object, history, explanation);
  Json& messages = object["messages"] = Json::array();
  for (const auto& [line, count] : explanation.messages()) messages.push_back({{"line", line}, {"count", count}});
  Json& findings = object["findings"] = Json::array();
  for (const model::ReportedFinding* finding : explanation.findings)
    findings.push_back(finding_json(*finding, history, 0));
  return object;
}

Json test_json(const analysis::Analysis& analysis, const TestTimelines& timelines, std::string_view name,
               std::string_view repo) {
  const History& history = analysis.history();
  const advice::TestOrJobExplanation explanation = advice::explain_test(analysis, timelines, name, repo);
  Json object = test_or_job_json(history, "test", explanation);
  Json& failures = object["failures"] = Json::array();
  const std::vector<Trial> failed = explanation.failures();
  for (const Trial& trial : latest_of(failed)) {
    Json& failure = failures.emplace_back(record_json(history, history.record(trial.record)));
    failure["verdict"] = to_string(trial.cause);
    if (trial.recovered) continue;
    failure["confidence"] = rounded(trial.confidence);
    put_text(failure, "line", from_abi(trial.text.line));
  }
  return object;
}

Json verdicts_json(const analysis::Analysis& analysis, std::span<const RecordId> records) {
  Json list = Json::array();
  for (const RecordId id : records) {
    if (const Verdict* verdict = analysis.history().verdict_of(id))
      list.push_back(verdict_json(analysis.history(), *verdict, analysis.finding_of(id)));
  }
  return list;
}

Json job_json(const analysis::Analysis& analysis, std::string_view name, std::string_view repo) {
  Json object = test_or_job_json(analysis.history(), "job", advice::explain_job(analysis, name, repo));
  object["reds"] = verdicts_json(analysis, latest_of(advice::reds_of_job(analysis.history(), name, repo)));
  return object;
}

/// That of the first repository, with the others' under `elsewhere` and among its `parts`.
Json in_each_repo_json(const analysis::Analysis& analysis, const advice::LookupResult& found) {
  const TestTimelines timelines(analysis.history());
  Json first;
  for (const std::string& repo : found.repos) {
    Json object = found.job.empty() ? test_json(analysis, timelines, found.tests.front(), repo)
                                    : job_json(analysis, found.job, repo);
    put_text(object, "repo", repo);
    if (first.is_null()) {
      first = std::move(object);
      continue;
    }
    first["parts"].insert(first["parts"].end(), object["parts"].begin(), object["parts"].end());
    first["elsewhere"].push_back(std::move(object));
  }
  return first;
}

Json machine_json(const analysis::Analysis& analysis, const advice::Machine& machine) {
  const advice::MachineExplanation explanation = advice::explain_machine(analysis, machine);
  Json object{{"about", machine.noun()},
              {"name", analysis.history().text(machine.name)},
              {"headline", explanation.headline},
              {"jobs", explanation.own.runs},
              {"faults", explanation.own.failures},
              {"peers", {{"jobs", explanation.peers.runs}, {"faults", explanation.peers.failures}}},
              {"findings", Json::array()},
              {"reds", verdicts_json(analysis, latest_of(explanation.reds))}};
  put_time(object, "last_job_at", explanation.last_job);
  for (const model::ReportedFinding* finding : explanation.findings)
    object["findings"].push_back(finding_json(*finding, analysis.history(), 0));
  return object;
}

Json lookup_result_json(const analysis::Analysis& analysis, const advice::LookupResult& found) {
  const History& history = analysis.history();
  if (found.finding) {
    return {{"about", "finding"},
            {"finding", finding_json(*found.finding, history, kMostListed)},
            {"reds", verdicts_json(analysis, latest_of(found.finding->records))}};
  }
  if (found.machine) return machine_json(analysis, *found.machine);
  if (!found.repos.empty()) return in_each_repo_json(analysis, found);
  Json object{{"about", !found.tests.empty()   ? "tests"
                        : found.pull_request   ? "pull_request"
                        : found.commit.empty() ? "run"
                                               : "commit"}};
  if (!found.tests.empty()) object["names"] = found.tests;
  if (!found.runs.empty())
    put_runs(object, history, advice::explain_runs(analysis, advice::latest_runs(history, found.runs)));
  return object;
}

Json excuses_json(const History& history, const advice::ExcuseScore& score) {
  Json object{{"excused", score.excused},
              {"proved_real", score.real.size()},
              {"borne_out", score.borne_out},
              {"untested", score.untested}};
  Json& real = object["real"] = Json::array();
  for (const auto& [record, said] : score.real)
    real.emplace_back(record_json(history, history.record(record)))["said"] = to_string(said);
  return object;
}

}  // namespace

void put_tally(Json& object, const Tally& tally) {
  object["runs"] = tally.runs;
  object["failed"] = tally.failures;
  object["flakes"] = tally.flakes;
  object["rate"] = rounded(tally.rate());
}

void put_tallies(Json& object, const History& history, const advice::TestOrJobExplanation& explanation) {
  put_tally(object, Tally(explanation.trials));
  Json& parts = object["parts"] = Json::array();
  for (const advice::Part& part : explanation.parts) {
    Json& entry = parts.emplace_back(Json::object());
    put_text(entry, "repo", history.text(part.repo));
    put_text(entry, "component", history.text(part.component));
    put_text(entry, "where", part.where);
    put_tally(entry, part.tally());
  }
}

std::string explanation_json(const analysis::Analysis& analysis, const advice::LookupResult& found) {
  return json_text(lookup_result_json(analysis, found), 2);
}

std::string run_update_json(const History& history, const advice::RunUpdate& update, std::string_view dashboard) {
  Json object = run_facts_json(history, update.explanation.runs.front());
  put_explanation(object, history, update.explanation);
  if (const Record& run = advice::last_record(history, update.explanation.runs.front()); !dashboard.empty()) {
    object["page"] = fmt::format("{}/#/run?id={}&repo={}", dashboard, url_encode(history.text(run.run_id)),
                                 url_encode(history.text(run.repo)));
  }
  object["superseded"] = update.superseded;
  object["publishes"] = update.publishes;
  object["pools_in_outage"] = update.pools_in_outage;
  if (update.pull_request_runs) put_runs(object["pull_request"], history, *update.pull_request_runs);
  return json_text(object);
}

std::string audit_json(const History& history, const advice::Audit& audit) {
  const advice::ForecastScore& score = audit.forecasts;
  Json forecasts{{"reruns", score.reruns}, {"passed", score.passed}, {"enough", score.is_enough()}};
  if (score.is_enough()) {
    forecasts["auc"] = rounded(score.auc);
    forecasts["brier"] = rounded(score.brier);
    forecasts["skill"] = rounded(score.skill());
    forecasts["baseline"] = {
        {"forecast", rounded(score.base_rate())}, {"auc", 0.5}, {"brier", rounded(score.base_brier())}};
  }
  for (const advice::ForecastScore::Band& band : score.bands) {
    forecasts["calibration"].push_back({{"low", band.low},
                                        {"high", band.high},
                                        {"reruns", band.reruns},
                                        {"forecast", rounded(band.forecast)},
                                        {"passed", rounded(band.passed)}});
  }
  const advice::VerdictScore& v = audit.verdicts;
  Json settled{{"cleared", v.cleared},       {"own_faults", v.own_faults}, {"blamed", v.blamed},
               {"excused", v.excused},       {"silent", v.silent},         {"sure", v.sure},
               {"sure_wrong", v.sure_wrong}, {"enough", v.is_enough()}};
  if (v.own_fault_auc) settled["own_fault_auc"] = rounded(*v.own_fault_auc);
  Json missing = Json::array();
  for (const advice::MissingData& kind : audit.missing)
    missing.push_back({{"data", kind.name}, {"failed_jobs", kind.failed_jobs}, {"advice", kind.advice}});
  return json_text({{"answer", audit.answer()},
                    {"failed_jobs", audit.failed_jobs},
                    {"settled", std::move(settled)},
                    {"missing", std::move(missing)},
                    {"forecasts", std::move(forecasts)},
                    {"verdicts", excuses_json(history, audit.by_verdict)},
                    {"gate", excuses_json(history, audit.by_gate)}},
                   2);
}

}  // namespace flakecast::report
