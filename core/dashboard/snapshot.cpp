#include "dashboard/snapshot.hpp"

#include <flakecast/text.hpp>

#include "dashboard/views.hpp"
#include "dispatch/router.hpp"
#include "engine/advising.hpp"
#include "engine/monitor.hpp"
#include "engine/pushes.hpp"
#include "incidents/matching.hpp"
#include "incidents/sightings.hpp"
#include "report/advice_json.hpp"

namespace flakecast {
namespace {

/// Of a view's parameters, the first is needed.
void check_request(std::string_view view, const Query& query) {
  static const std::map<std::string_view, std::vector<std::string>> kParameters{{"summary", {}},
                                                                                {"overview", {}},
                                                                                {"incidents", {}},
                                                                                {"flaky", {}},
                                                                                {"runners", {}},
                                                                                {"releases", {}},
                                                                                {"runs", {}},
                                                                                {"audit", {}},
                                                                                {"incident", {"id"}},
                                                                                {"test", {"name", "repo"}},
                                                                                {"job", {"name", "repo"}},
                                                                                {"run", {"id", "repo"}}};
  const auto known = kParameters.find(view);
  if (known == kParameters.end()) {
    std::vector<std::string> views;
    views.reserve(kParameters.size());
    for (const auto& entry : kParameters) views.emplace_back(entry.first);
    throw BadPush("there is no view at /api/{}; the views are {}", printable(view), listed(views, views.size()));
  }
  const std::vector<std::string>& keys = known->second;
  for (const auto& entry : query) {
    if (std::ranges::count(keys, entry.first)) continue;
    throw BadPush(R"(/api/{} has no parameter "{}"; it takes {})", view, printable(entry.first),
                  keys.empty() ? "none" : listed(keys, keys.size()));
  }
  if (!keys.empty() && (!query.contains(keys.front()) || query.at(keys.front()).empty()))
    throw BadPush(R"(/api/{} needs the parameter "{}")", view, keys.front());
}

Json view_json(const Snapshot& snapshot, std::string_view view, const Query& query) {
  const auto parameter = [&](const char* key) { return query.contains(key) ? query.at(key) : ""; };
  if (view == "summary") return summary_view(snapshot);
  if (view == "overview") return overview_view(snapshot);
  if (view == "incidents") return incidents_view(snapshot);
  if (view == "incident") return incident_view(snapshot, parameter("id"));
  if (view == "flaky") return flaky_view(snapshot);
  if (view == "test") return test_view(snapshot, parameter("repo"), parameter("name"));
  if (view == "job") return job_view(snapshot, parameter("repo"), parameter("name"));
  if (view == "runners") return runners_view(snapshot);
  if (view == "releases") return releases_view(snapshot);
  if (view == "runs") return runs_view(snapshot);
  if (view == "run") return run_view(snapshot, parameter("repo"), parameter("id"));
  return nullptr;
}

}  // namespace

Snapshot::Snapshot(const Engine& engine, Analysis analysis, std::vector<Incident> incidents)
    : settings_(engine.settings()),
      diagnostics_(engine.diagnostics()),
      analysis_(std::move(analysis)),
      incidents_(std::move(incidents)) {
  settings_.now = history().now();
  for (const Incident& followed : incidents_) incidents_by_id_[followed.id] = &followed;
  const Router router(settings_.config.alerting);
  std::vector<Sighting> sightings;
  sightings.reserve(analysis_.findings.size());
  for (const ReportedFinding& finding : analysis_.findings) {
    sightings.push_back(sighting_of(finding, history()));
    owners_.push_back(router.audience_of(sightings.back()).owners);
  }
  explanations_ = find_explanations(sightings);
  if (!has_store()) return;
  window_start_ = engine.window_start(settings_.now ? settings_.now : engine.now());
  // The engine makes a note if there are any, which spares a new store the question.
  if (history().records().empty() && !diagnostics_.notes.empty())
    older_records_ = open_store().count_records_before(window_start_);
}

std::shared_ptr<const Snapshot> Snapshot::take(Engine& engine) {
  Analysis analysis = engine.scan(engine.load());
  std::vector<Incident> incidents;
  if (engine.has_store()) {
    Monitor(engine).name_findings(analysis);
    incidents = engine.store(Access::read).load_incidents(engine.window_start(engine.now()));
  }
  return std::make_shared<Snapshot>(engine, std::move(analysis), std::move(incidents));
}

std::optional<std::string> Snapshot::document(std::string_view view, const Query& query) const {
  check_request(view, query);
  if (view == "audit") return audit();
  const Json json = view_json(*this, view, query);
  return json.is_null() ? std::nullopt : std::optional(json_text(json));
}

const Incident* Snapshot::incident(std::string_view id) const {
  const auto found = incidents_by_id_.find(id);
  return found == incidents_by_id_.end() ? nullptr : found->second;
}

const ReportedFinding* Snapshot::explanation_of(const ReportedFinding& finding) const {
  const std::optional<size_t> graver = explanations_[&finding - analysis_.findings.data()];
  return graver ? &analysis_.findings[*graver] : nullptr;
}

std::optional<std::vector<AlertFate>> Snapshot::alerts_about(std::string_view id) const try {
  return incident(id) ? open_store().alerts_about(id) : std::vector<AlertFate>();
} catch (const Error&) {
  return std::nullopt;
}

Store Snapshot::open_store() const { return Store(store_options(settings_, settings_.config.store, Access::read)); }

const std::string& Snapshot::audit() const {
  constexpr size_t kMostMistakes = 100;
  const std::scoped_lock lock(audit_mutex_);
  if (audit_.empty()) {
    Engine engine(settings_);
    Json json = Json::parse(audit_json(history(), audit_history(engine, analysis_)));
    for (const char* part : {"verdicts", "gate"}) {
      Json& real = json[part]["real"];
      if (real.size() > kMostMistakes) real.erase(real.begin(), real.end() - kMostMistakes);
    }
    audit_ = json_text(json);
  }
  return audit_;
}

}  // namespace flakecast
