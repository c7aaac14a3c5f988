#include "dashboard/snapshot.hpp"

#include <flakecast/text.hpp>

#include "advice/lookup.hpp"
#include "dashboard/views.hpp"
#include "model/bad_request.hpp"

namespace flakecast::dashboard {
namespace {

struct Parameters {
  std::vector<std::string> keys{};
  bool needs_first = false;
};

void check_request(std::string_view view, const Query& query) {
  static const Parameters kFilter{{"repo", "owner"}};
  static const std::map<std::string_view, Parameters> kParameters{{"summary", {}},
                                                                  {"overview", kFilter},
                                                                  {"incidents", kFilter},
                                                                  {"flaky", kFilter},
                                                                  {"owners", kFilter},
                                                                  {"runners", kFilter},
                                                                  {"releases", kFilter},
                                                                  {"runs", kFilter},
                                                                  {"audit", kFilter},
                                                                  {"search", {{"q", "repo", "owner"}, true}},
                                                                  {"incident", {{"id", "evidence"}, true}},
                                                                  {"test", {{"name", "repo"}, true}},
                                                                  {"job", {{"name", "repo"}, true}},
                                                                  {"run", {{"id", "repo"}, true}},
                                                                  {"runner", {{"name"}, true}},
                                                                  {"pool", {{"name"}, true}}};
  const auto known = kParameters.find(view);
  if (known == kParameters.end()) {
    std::vector<std::string> views;
    views.reserve(kParameters.size());
    for (const auto& entry : kParameters) views.emplace_back(entry.first);
    throw model::BadRequest("there is no view at /api/{}; the views are {}", printable(view),
                            listed(views, views.size()));
  }
  const std::vector<std::string>& keys = known->second.keys;
  for (const auto& entry : query) {
    if (std::ranges::count(keys, entry.first)) continue;
    throw model::BadRequest(R"(/api/{} has no parameter "{}"; it takes {})", view, printable(entry.first),
                            keys.empty() ? "none" : listed(keys, keys.size()));
  }
  if (known->second.needs_first && (!query.contains(keys.front()) || query.at(keys.front()).empty()))
    throw model::BadRequest(R"(/api/{} needs the parameter "{}")", view, keys.front());
  if (query.contains("evidence") && query.at("evidence") != "all")
    throw model::BadRequest(R"(the parameter "evidence" must be all, or left out)");
}

report::Json view_json(const Snapshot& snapshot, std::string_view view, const Query& query) {
  const auto parameter = [&](const char* key) { return query.contains(key) ? query.at(key) : ""; };
  if (view == "summary") return summary_view(snapshot);
  if (view == "incident") return incident_view(snapshot, parameter("id"), query.contains("evidence"));
  if (view == "test") return test_view(snapshot, parameter("repo"), parameter("name"));
  if (view == "job") return job_view(snapshot, parameter("repo"), parameter("name"));
  if (view == "run") return run_view(snapshot, parameter("repo"), parameter("id"));
  if (view == "runner") return machine_view(snapshot, &Record::runner, parameter("name"));
  if (view == "pool") return machine_view(snapshot, &Record::pool, parameter("name"));
  if (!advice::has_repo(snapshot.analysis().history(), parameter("repo"))) return nullptr;
  const Filter filter(snapshot.analysis(), parameter("repo"), parameter("owner"));
  if (view == "overview") return overview_view(snapshot, filter);
  if (view == "incidents") return incidents_view(snapshot, filter);
  if (view == "flaky") return flaky_view(snapshot, filter);
  if (view == "owners") return owners_view(snapshot, filter);
  if (view == "runners") return runners_view(snapshot, filter);
  if (view == "releases") return releases_view(snapshot, filter);
  if (view == "runs") return runs_view(snapshot, filter);
  if (view == "audit") return audit_view(snapshot, filter);
  if (view == "search") return search_view(snapshot, filter, parameter("q"));
  return nullptr;
}

}  // namespace

Snapshot::Snapshot(SnapshotContent content) : content_(std::move(content)), runs_(history()) {
  for (const model::Incident& followed : incidents()) incidents_by_id_[followed.id] = &followed;
}

std::optional<std::string> Snapshot::document(std::string_view view, const Query& query) const {
  check_request(view, query);
  const report::Json json = view_json(*this, view, query);
  return json.is_null() ? std::nullopt : std::optional(report::json_text(json));
}

const model::Incident* Snapshot::incident(std::string_view id) const {
  const auto found = incidents_by_id_.find(id);
  return found == incidents_by_id_.end() ? nullptr : found->second;
}

const model::ReportedFinding* Snapshot::explanation_of(const model::ReportedFinding& finding) const {
  const std::optional<size_t> graver = content_.explanations[position_of(finding)];
  return graver ? &analysis().findings[*graver] : nullptr;
}

std::optional<std::vector<model::AlertState>> Snapshot::alerts_about(std::string_view id) const try {
  return incident(id) ? content_.read_alerts(id) : std::vector<model::AlertState>();
} catch (const Error&) {
  return std::nullopt;
}

const advice::Audit& Snapshot::audit() const {
  const std::scoped_lock lock(audit_mutex_);
  if (!audit_) audit_ = content_.audit(analysis());
  return *audit_;
}

}  // namespace flakecast::dashboard
