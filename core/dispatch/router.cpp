#include "dispatch/router.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace flakecast::dispatch {
namespace {

bool glob_fits(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool any_fits(const std::vector<std::string>& patterns, const model::Texts& values, const std::string& prefix = {}) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return std::ranges::any_of(values, [&](const std::string& v) { return glob_fits(prefix + pattern, v); });
         });
}

bool any_path_fits(const std::vector<std::string>& patterns, const model::Texts& paths) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& written) {
           const PathPattern pattern(written);
           return std::ranges::any_of(paths, [&](const std::string& path) { return pattern.fits(path); });
         });
}

bool match_holds(const config::Match& match, const model::FindingSummary& summary, const model::Texts& owners) {
  const auto has_label = [&](const auto& label) {
    return any_fits(label.second, summary.facet("labels"), label.first + "=");
  };
  return (match.severities.empty() || std::ranges::count(match.severities, summary.severity) > 0) &&
         any_fits(match.kinds, {summary.kind}) && any_fits(match.repos, summary.facet("repos")) &&
         any_fits(match.components, summary.facet("components")) && any_fits(match.owners, owners) &&
         std::ranges::all_of(match.labels, has_label) && any_path_fits(match.paths, summary.facet("paths"));
}

}  // namespace

Router::Router(const config::Alerting& alerting)
    : routes_(alerting.routes), owner_rules_(alerting.owners), contacts_(alerting.contacts) {
  for (const auto& [repos, file] : alerting.codeowners) code_owners_.emplace(repos, CodeOwners::load(file));
}

model::Texts Router::owners_of(const model::FindingSummary& summary) const {
  if (!summary.facet("assignees").empty()) return summary.facet("assignees");
  for (const config::OwnerRule& rule : owner_rules_) {
    if (match_holds(rule.match, summary, {})) return {rule.owners.begin(), rule.owners.end()};
  }
  model::Texts owners;
  for (const auto& [repos, file] : code_owners_) {
    if (repos != "*" && !any_fits({repos}, summary.facet("repos"))) continue;
    for (const std::string& path : summary.facet("paths")) {
      for (const std::string& owner : file.owners_of(path)) owners.insert(owner);
    }
  }
  return owners;
}

Audience Router::audience_of(const model::FindingSummary& summary) const {
  Audience audience{owners_of(summary)};
  for (const auto& [owner, contact] : contacts_) {
    if (!audience.owners.contains(owner)) continue;
    audience.slack_ids.insert(contact.slack.begin(), contact.slack.end());
    audience.addresses.insert(contact.email.begin(), contact.email.end());
  }
  for (const config::Route& route : routes_) {
    // `info` goes only where it is asked for by name.
    if (summary.severity == Severity::info && route.match.severities.empty()) continue;
    if (!match_holds(route.match, summary, audience.owners)) continue;
    for (const std::string& sink : route.to) audience.sinks.emplace(sink, route.pace);
    if (!route.continues) break;
  }
  return audience;
}

}  // namespace flakecast::dispatch
