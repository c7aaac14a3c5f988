#include "report/advice_json.hpp"

#include "advice/test_story.hpp"
#include "report/json_parts.hpp"

namespace flakecast {
namespace {

/// Of the reds of a finding, the failures of a test, or the tests that fit a part of a name.
constexpr size_t kMostListed = 100;

template <class T>
std::span<const T> latest_of(const std::vector<T>& items) {
  return std::span(items).last(std::min(items.size(), kMostListed));
}

Json reds_json(const History& history, std::span<const RedStory> reds) {
  Json list = Json::array();
  for (const RedStory& red : reds) {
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

void put_story(Json& object, const History& history, const RunStory& story) {
  object["headline"] = story.headline;
  object["answer"] = to_string(story.answer);
  if (story.p_retry_pass) object["p_retry_pass"] = rounded(*story.p_retry_pass);
  object["jobs"] = story.jobs;
  object["reds"] = reds_json(history, story.reds);
  object["mended"] = reds_json(history, story.mended);
}

void put_runs(Json& object, const History& history, const RunStory& story) {
  put_story(object, history, story);
  for (const uint32_t run : story.runs) object["runs"].push_back(run_facts_json(history, run));
}

Json test_json(const Judged& judged, Name name) {
  const History& history = judged.history;
  const TestStory story = tell_test(judged, name);
  Json object{{"about", "test"},    {"name", history.text(name)}, {"headline", story.headline},
              {"runs", story.runs}, {"strip", story.strip},       {"failed", story.failures.size()}};
  Json& messages = object["messages"] = Json::array();
  for (const auto& [line, count] : story.messages) messages.push_back({{"line", line}, {"count", count}});
  Json& findings = object["findings"] = Json::array();
  for (const ReportedFinding* finding : story.findings) findings.push_back(finding_json(*finding, history, 0));
  Json& failures = object["failures"] = Json::array();
  for (const auto& [record, verdict] : latest_of(story.failures)) {
    Json& failure = failures.emplace_back(record_json(history, history.record(record)));
    failure["verdict"] = to_string(verdict ? verdict->cause : cause::flaky);
    if (!verdict) continue;
    failure["confidence"] = rounded(verdict->confidence);
    put_text(failure, "line", from_abi(verdict->text.line));
  }
  return object;
}

Json verdicts_json(const Judged& judged, std::span<const RecordId> records) {
  Json list = Json::array();
  for (const RecordId id : records) {
    if (const Verdict* verdict = judged.history.verdict_of(id))
      list.push_back(verdict_json(judged.history, *verdict, judged.finding_of(id)));
  }
  return list;
}

Json referent_json(const Judged& judged, const Referent& referent) {
  const History& history = judged.history;
  if (referent.finding) {
    return {{"about", "finding"},
            {"finding", finding_json(*referent.finding, history, kMostListed)},
            {"reds", verdicts_json(judged, latest_of(referent.finding->records))}};
  }
  if (referent.job) {
    return {{"about", "job"},
            {"name", history.text(referent.job)},
            {"reds", verdicts_json(judged, latest_of(reds_of_job(history, referent.job)))}};
  }
  if (referent.tests.size() == 1) return test_json(judged, referent.tests.front());
  Json object{{"about", !referent.tests.empty() ? "tests" : referent.pull_request ? "pull_request" : "run"}};
  for (const Name name : referent.tests) object["names"].push_back(history.text(name));
  if (!referent.runs.empty()) put_runs(object, history, tell_runs(judged, latest_runs(history, referent.runs)));
  return object;
}

Json excuses_json(const History& history, const ExcuseScore& score) {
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

std::string explanation_json(const Judged& judged, const Referent& referent) {
  return json_text(referent_json(judged, referent), 2);
}

std::string run_news_json(const History& history, const RunNews& news, std::string_view page) {
  Json object = run_facts_json(history, news.story.runs.front());
  put_story(object, history, news.story);
  put_text(object, "page", page);
  object["superseded"] = news.superseded;
  object["publishes"] = news.publishes;
  object["pools_in_outage"] = news.pools_in_outage;
  if (news.pull_request_story) put_runs(object["pull_request"], history, *news.pull_request_story);
  return json_text(object);
}

std::string gate_json(const GateResult& result) {
  Json object{{"passed", result.passes()},
              {"headline", result.headline()},
              {"tests", result.tests},
              {"objections", result.objections},
              {"remarks", result.remarks}};
  Json& failures = object["failures"] = Json::array();
  for (const GateResult::Failure& failure : result.failures) {
    Json& entry = failures.emplace_back(Json{{"test", failure.test},
                                             {"excused", failure.objection.empty()},
                                             {"verdict", failure.verdict},
                                             {"confidence", rounded(failure.confidence)}});
    put_text(entry, "file", failure.file);
    put_text(entry, "line", failure.line);
    put_text(entry, "reason", failure.reason);
    put_text(entry, "objection", failure.objection);
  }
  return json_text(object, 2);
}

std::string quarantine_json(const Quarantine& quarantine) {
  const auto list_of = [](const std::vector<QuarantineEntry>& entries) {
    Json list = Json::array();
    for (const QuarantineEntry& entry : entries) {
      list.push_back({{"test", entry.test}, {"reason", entry.reason}, {"cost", cost_json(entry.cost)}});
      if (entry.finding) list.back()["finding"] = entry.finding->id;
    }
    return list;
  };
  return json_text({{"quarantine", list_of(quarantine.worth_it)},
                    {"earned_back", list_of(quarantine.earned_back)},
                    {"held_back", list_of(quarantine.held_back)}},
                   2);
}

std::string audit_json(const History& history, const Audit& audit) {
  const ForecastScore& score = audit.forecasts;
  Json forecasts{{"reruns", score.reruns}, {"passed", score.passed}, {"enough", score.is_enough()}};
  if (score.is_enough()) {
    forecasts["auc"] = rounded(score.auc);
    forecasts["brier"] = rounded(score.brier);
    forecasts["baseline"] = {
        {"forecast", rounded(score.base_rate())}, {"auc", 0.5}, {"brier", rounded(score.base_brier())}};
  }
  for (const ForecastScore::Band& band : score.bands) {
    forecasts["calibration"].push_back({{"low", band.low},
                                        {"high", band.high},
                                        {"reruns", band.reruns},
                                        {"forecast", rounded(band.forecast)},
                                        {"passed", rounded(band.passed)}});
  }
  return json_text({{"failed_jobs", audit.failed_jobs},
                    {"forecasts", std::move(forecasts)},
                    {"verdicts", excuses_json(history, audit.by_verdict)},
                    {"gate", excuses_json(history, audit.by_gate)}},
                   2);
}

std::string mark_json(const Mark& mark, const std::filesystem::path& file) {
  Json object{{"file", file.string()}, {"as", to_string(mark.cause)}};
  put_text(object, "test", mark.test);
  put_text(object, "run", mark.run);
  put_text(object, "job", mark.job);
  put_text(object, "repo", mark.repo);
  put_time(object, "until", mark.until);
  return json_text(object, 2);
}

}  // namespace flakecast
