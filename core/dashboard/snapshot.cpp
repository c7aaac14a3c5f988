#include "dashboard/snapshot.hpp"

#include "dashboard/views.hpp"
#include "dispatch/router.hpp"
#include "engine/advising.hpp"
#include "engine/monitor.hpp"
#include "incidents/sightings.hpp"
#include "report/advice_json.hpp"

namespace flakecast {
namespace {

Json view_json(const Snapshot& snapshot, std::string_view view, const Query& query) {
  const auto parameter = [&](const char* key) { return query.contains(key) ? query.at(key) : ""; };
  if (view == "summary") return summary_view(snapshot);
  if (view == "overview") return overview_view(snapshot);
  if (view == "incidents") return incidents_view(snapshot);
  if (view == "incident") return incident_view(snapshot, parameter("id"));
  if (view == "flaky") return flaky_view(snapshot);
  if (view == "test") return test_view(snapshot, parameter("name"));
  if (view == "job") return job_view(snapshot, parameter("name"));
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
  for (const ReportedFinding& finding : analysis_.findings)
    owners_.push_back(router.audience_of(sighting_of(finding, history())).owners);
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
  if (view == "audit") return audit();
  const Json json = view_json(*this, view, query);
  return json.is_null() ? std::nullopt : std::optional(json_text(json));
}

const Incident* Snapshot::incident(std::string_view id) const {
  const auto found = incidents_by_id_.find(id);
  return found == incidents_by_id_.end() ? nullptr : found->second;
}

std::vector<AlertFate> Snapshot::alerts_about(std::string_view id) const {
  if (!incident(id)) return {};
  return Store(store_options(settings_, settings_.config.store, Access::read)).alerts_about(id);
}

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
