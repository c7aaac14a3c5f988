#include <algorithm>
#include <flakecast/releases.hpp>
#include <ranges>

#include "dashboard/views.hpp"

namespace flakecast::dashboard {
namespace {

/// An open finding that lists the red comes before one that is over: a release stays unshipped after its cause is
/// fixed.
const model::ReportedFinding* finding_of_release(const analysis::Analysis& analysis, RecordId id) {
  const model::ReportedFinding* own = analysis.finding_of(id);
  if (own && !own->resolved) return own;
  const auto open = std::ranges::find_if(analysis.findings, [&](const model::ReportedFinding& finding) {
    return !finding.resolved && std::ranges::binary_search(finding.records, id);
  });
  return open == analysis.findings.end() ? own : &*open;
}

report::Json release_json(const analysis::Analysis& analysis, const Release& release) {
  static constexpr auto kStates = std::to_array<std::string_view>({"shipped", "failed", "stopped", "pending"});
  const History& history = analysis.history();
  const Record& record = history.record(release.record);
  report::Json object{{"state", kStates.at(static_cast<size_t>(release.state))},
                      {"run_id", history.text(record.run_id)}};
  report::put_time(object, "at", time_of(record));
  if (release.state != Release::State::failed) return object;
  report::put_text(object, "step", history.text(record.step));
  if (const model::ReportedFinding* finding = finding_of_release(analysis, release.record))
    object["finding"] = finding->id;
  return object;
}

report::Json platform_json(const analysis::Analysis& analysis, Name platform, const std::vector<Release>& releases) {
  constexpr size_t kMostReleases = 12;
  const History& history = analysis.history();
  report::Json object{{"platform", history.text(platform)}};
  report::Json list = report::Json::array();
  const Release* unshipped = nullptr;
  size_t left = releases.size();
  for (const Release& each : releases) {
    if (each.state == Release::State::failed) unshipped = &each;
    if (each.state == Release::State::shipped) {
      unshipped = nullptr;
      report::put_time(object, "last_shipped", time_of(history.record(each.record)));
    }
    if (left-- <= kMostReleases) list.push_back(release_json(analysis, each));
  }
  if (unshipped) object["unshipped"] = release_json(analysis, *unshipped);
  object["releases"] = std::move(list);
  return object;
}

}  // namespace

report::Json releases_view(const Snapshot& snapshot, const Filter& filter) {
  constexpr size_t kMostArtifacts = 300;
  constexpr size_t kMostBriefs = 100;
  const analysis::Analysis& analysis = snapshot.analysis();
  const History& history = analysis.history();
  std::map<std::array<Name, 3>, std::map<Name, std::vector<Release>>> artifacts;
  const auto is_owned = [&](const Release& release) {
    return std::ranges::any_of(release.failures, [&](RecordId id) { return filter.has_red(id); });
  };
  for (auto& [artifact, releases] : find_releases(history)) {
    if (filter.has_repo(artifact.repo) && (!filter.names_owner() || std::ranges::any_of(releases, is_owned)))
      artifacts[{artifact.repo, artifact.workflow, artifact.component}][artifact.platform] = std::move(releases);
  }
  std::vector<report::Json> list;
  for (const auto& [names, platforms] : artifacts) {
    report::Json& artifact = list.emplace_back(report::Json::object());
    report::put_text(artifact, "repo", history.text(names[0]));
    report::put_text(artifact, "workflow", history.text(names[1]));
    report::put_text(artifact, "component", history.text(names[2]));
    for (const auto& [platform, releases] : platforms)
      artifact["platforms"].push_back(platform_json(analysis, platform, releases));
  }
  std::ranges::stable_partition(list, [](const report::Json& artifact) {
    return std::ranges::any_of(artifact.at("platforms"),
                               [](const report::Json& on) { return on.contains("unshipped"); });
  });
  list.resize(std::min(list.size(), kMostArtifacts));
  report::Json briefs = report::Json::array();
  for (const model::ReportedFinding& finding : analysis.findings) {
    const auto publishes = [&](RecordId id) { return is_release(history, history.record(id)); };
    if (filter.has(finding) && std::ranges::all_of(finding.records, publishes) && briefs.size() < kMostBriefs)
      briefs.push_back(brief_json(snapshot, finding));
  }
  return {{"total", artifacts.size()}, {"artifacts", list}, {"incidents", std::move(briefs)}};
}

}  // namespace flakecast::dashboard
