#include "incidents/tracking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <utility>

#include "incidents/matching.hpp"
#include "incidents/summaries.hpp"

namespace flakecast::incidents {
namespace {

using State = model::Incident::State;

bool is_flaky(const model::FindingSummary& summary) { return summary.kind.starts_with("flaky_"); }

void enter_state(model::Incident& incident, State state, Time now) {
  if (std::exchange(incident.state, state) != state) incident.state_since = now;
}

/// Adds where the finding is to where the incident has been. True if that is anywhere new.
bool extend_reach(model::Incident& incident, const model::FindingSummary& summary) {
  const size_t before = incident.reach.size();
  // A flake, or a sick machine, turns up in one job after another without having spread.
  const bool strays = is_flaky(summary) || !summary.facet("pools").empty() || !summary.facet("runners").empty();
  for (const std::string_view facet : {"repos", "pools", "runners", "components", "platforms"}) {
    if (strays && (facet == "components" || facet == "platforms")) continue;
    for (const std::string& value : summary.facet(facet)) incident.reach.insert(fmt::format("{}={}", facet, value));
  }
  return incident.reach.size() > before;
}

class Tracker {
 public:
  Tracker(std::vector<model::Incident>& incidents, const config::IncidentPolicy& policy, const ScanContext& scan)
      : incidents_(incidents), policy_(policy), scan_(scan) {
    for (size_t position = 0; position < incidents.size(); ++position) positions_[incidents[position].id] = position;
  }

  /// Returns the id of each finding's incident.
  std::vector<std::string> follow(std::span<const model::FindingSummary> summaries) {
    const std::vector<IncidentMatch> matches = match_incidents(incidents_, summaries, policy_.reopen);
    // New incidents come first, so that a part that splits off takes after its parent as that was.
    std::vector<std::string> ids;
    ids.reserve(summaries.size());
    for (size_t i = 0; i < summaries.size(); ++i) {
      ids.push_back(matches[i].continues ? incidents_[*matches[i].continues].id : start(summaries[i], matches[i]));
    }
    const auto explanations = find_explanations(summaries);
    for (size_t i = 0; i < summaries.size(); ++i) {
      model::Incident& incident = named(ids[i]);
      for (const size_t absorbed : matches[i].absorbs) absorb(incident, incidents_[absorbed]);
      incident.explained_by = explanations[i] ? ids[*explanations[i]] : "";
      see(incident, summaries[i]);
    }
    settle_unseen({ids.begin(), ids.end()});
    return ids;
  }

  model::Changes changes;

 private:
  model::Incident& named(const std::string& id) { return incidents_[positions_.at(id)]; }

  std::string start(const model::FindingSummary& summary, const IncidentMatch& match) {
    constexpr size_t kDigits = 10;
    std::string id = fmt::format("{}\n{}\n{}", summary.kind, summary.key, summary.first_seen);
    do {
      id = stable_hash(id).substr(0, kDigits);
    } while (positions_.contains(id));

    model::Incident incident{.latest = summary, .state_since = scan_.now, .peak = summary.severity, .confirmed = false};
    if (match.split_from && summary.severity <= incidents_[*match.split_from].peak) {
      incident = incidents_[*match.split_from];  // people have heard of these reds
      if (summary.resolved) incident.told.clear();
    } else if (summary.resolved && scan_.first) {
      incident.state = State::resolved;
      incident.heard = true;
    }
    incident.first_seen = 0;
    incident.latest.resolved = false;  // it has no ending of its own to keep
    incident.id = id;
    incident.opened_at = scan_.now;
    extend_reach(incident, summary);
    positions_[id] = incidents_.size();
    incidents_.push_back(std::move(incident));
    return id;
  }

  static void absorb(model::Incident& survivor, model::Incident& absorbed) {
    if (std::exchange(absorbed.merged_into, survivor.id) == survivor.id) return;
    survivor.heard |= absorbed.heard;
    if (absorbed.is_over()) return;
    survivor.confirmed |= absorbed.confirmed;
    survivor.peak = std::max(survivor.peak, absorbed.peak);
    survivor.reach.insert(absorbed.reach.begin(), absorbed.reach.end());
    // A sink that knows the cause only by the other id needs no second announcement.
    survivor.told.insert(absorbed.told.begin(), absorbed.told.end());
    survivor.told_at = std::max(survivor.told_at, absorbed.told_at);
  }

  void see(model::Incident& incident, const model::FindingSummary& summary) {
    const model::FindingSummary before = std::exchange(incident.latest, summary);
    incident.merged_into.clear();
    if (incident.is_over()) incident.latest.last_seen = std::max(summary.last_seen, before.last_seen);
    if (keeps_its_end(incident, summary, before)) {
      incident.latest.title = before.title;
      incident.latest.ended_at = before.ended_at;
      incident.latest.json = before.json;
      return;
    }
    keep_what_has_left_the_window(incident);
    if (incident.is_over()) {
      if (!has_come_back(summary, before)) {
        if (summary.resolved && incident.ending.empty()) incident.resolution = summary.resolution;
        return;
      }
      reopen(incident);
    }
    incident.ending.clear();
    if (summary.resolved) {
      incident.resolution = summary.resolution;
      incident.confirmed |= summary.resolution == Resolution::fixed || summary.confirm_after == 0;
      fade(incident);
    } else {
      enter_state(incident, State::open, scan_.now);
      incident.confirmed |= scan_.now - incident.state_since >= summary.confirm_after;
      note_change(incident, before);
    }
  }

  /// What was said of its end stands, however its reds are weighed later. A flake's rate goes on counting.
  static bool keeps_its_end(const model::Incident& incident, const model::FindingSummary& now,
                            const model::FindingSummary& before) {
    return incident.is_over() && incident.confirmed && !is_flaky(now) && before.resolved && now.resolved &&
           now.resolution == before.resolution && !has_come_back(now, before);
  }

  void keep_what_has_left_the_window(model::Incident& incident) const {
    const model::FindingSummary& latest = incident.latest;
    const bool is_older = incident.first_seen && incident.first_seen < std::min(scan_.window_start, latest.first_seen);
    if (!is_older) incident.first_seen = latest.first_seen;
    if (!is_older || latest.cost.reds > incident.cost.reds) incident.cost = latest.cost;
  }

  /// Only a new red brings an incident back; the old ones weighed anew do not.
  static bool has_come_back(const model::FindingSummary& summary, const model::FindingSummary& before) {
    if (summary.resolved) return summary.first_seen > before.last_seen;
    return summary.last_seen ? summary.last_seen > before.last_seen : summary.reds.size() > before.reds.size();
  }

  void reopen(model::Incident& incident) const {
    enter_state(incident, State::open, scan_.now);
    incident.reopened = std::exchange(incident.heard, false);
    incident.acknowledged = incident.confirmed = false;
    incident.peak = incident.latest.severity;
    incident.reach.clear();
    extend_reach(incident, incident.latest);
  }

  void note_change(model::Incident& incident, const model::FindingSummary& before) {
    const model::FindingSummary& summary = incident.latest;
    // Read as another kind, the same reds name other things without having spread.
    const bool reread = summary.kind != before.kind && summary.reds.size() < 2 * before.reds.size();
    if (extend_reach(incident, summary) && !reread) changes[incident.id] = model::Change::wider;
    if (summary.severity <= incident.peak) return;
    changes[incident.id] = model::Change::worse;
    incident.peak = summary.severity;
    incident.acknowledged = false;
  }

  /// Returns false if this scan cannot tell, and so has left the incident as it was.
  bool fade(model::Incident& incident) const {
    if (is_in_data_gap(incident.latest)) {
      if (incident.is_open() && !incident.heard) enter_state(incident, State::fading, scan_.now);
      return false;
    }
    enter_state(incident, State::fading, scan_.now);
    if (has_been_held(incident)) enter_state(incident, State::resolved, scan_.now);
    return true;
  }

  bool has_been_held(const model::Incident& incident) const {
    constexpr int64_t kMostHolds = 24;
    constexpr int64_t kConfirmationsToWithdraw = 3;
    const model::FindingSummary& summary = incident.latest;
    const int64_t fading_for = scan_.now - incident.state_since;
    const int64_t hold = policy_.hold;
    if (is_flaky(summary)) return fading_for >= policy_.flaky_hold;
    // What was slow to be believed also drops out of a scan or two without being untrue.
    const int64_t doubt =
        summary.confirm_after ? std::max(2 * kDay, kConfirmationsToWithdraw * summary.confirm_after) : 0;
    if (!summary.resolved && fading_for < std::max(hold, doubt)) return false;
    // A cause that has paused before must stay away for longer than it did then.
    return scan_.now - summary.last_seen >= std::clamp(2 * summary.longest_pause, hold, kMostHolds * hold);
  }

  bool is_in_data_gap(const model::FindingSummary& summary) const {
    const DataGaps& spots = scan_.data_gaps;
    if (summary.reds.empty()) return spots.sources;  // it is about a source
    return spots.everything || spots.detectors.contains(summary.detector) ||
           std::ranges::any_of(summary.facet("repos"), [&](const std::string& r) { return spots.repos.contains(r); });
  }

  void settle_unseen(const model::Texts& seen) {
    for (model::Incident& incident : incidents_) {
      if (incident.is_over() || seen.contains(incident.id)) continue;
      if (seen.contains(incident.merged_into) && !named(incident.merged_into).is_over()) continue;
      if (seen.contains(incident.merged_into)) {
        incident.ending = fmt::format("It was part of incident {}, which is over.", incident.merged_into);
        incident.resolution = Resolution::merged;
        enter_state(incident, State::resolved, scan_.now);
      } else if (fade(incident) && incident.ending.empty() && !incident.latest.resolved) {
        std::tie(incident.resolution, incident.ending) = why_gone(incident.latest);
      }
    }
  }

  std::pair<Resolution, std::string> why_gone(const model::FindingSummary& summary) const {
    constexpr double kNearlyAll = 0.8;
    if (summary.reds.empty()) return {Resolution::fixed, "It has cleared."};
    if (summary.first_seen && summary.first_seen < scan_.window_start)
      return {Resolution::quiet, "Its evidence has left the window."};
    if (summary.is_a_rate &&
        std::ranges::count_if(summary.reds, scan_.is_by_chance) >= kNearlyAll * summary.reds.size())
      return {Resolution::quiet, "Its failures were real, but have become too rare to report."};
    return {Resolution::withdrawn, "The evidence no longer supports it."};
  }

  std::vector<model::Incident>& incidents_;
  const config::IncidentPolicy& policy_;
  const ScanContext& scan_;
  std::map<std::string, size_t> positions_;
};

}  // namespace

Tracked track_incidents(std::vector<model::Incident>& incidents, std::span<const model::FindingSummary> summaries,
                        const config::IncidentPolicy& policy, const ScanContext& scan) {
  std::vector<Recurrence> recurrences = join_recurrences(summaries, policy.reopen);
  std::vector<model::FindingSummary> wholes;
  wholes.reserve(recurrences.size());
  for (Recurrence& recurrence : recurrences) wholes.push_back(std::move(recurrence.whole));

  Tracker tracker(incidents, policy, scan);
  const std::vector<std::string> ids = tracker.follow(wholes);
  Tracked tracked{std::vector<std::string>(summaries.size()), std::move(tracker.changes)};
  for (size_t i = 0; i < recurrences.size(); ++i) tracked.ids[recurrences[i].lead] = ids[i];
  return tracked;
}

void end_hold(model::Incident& incident, Time now) {
  if (incident.state == State::fading) enter_state(incident, State::resolved, now);
}

void resolve_by_hand(model::Incident& incident, Time now) {
  if (incident.is_over()) return;
  enter_state(incident, State::resolved, now);
  incident.ending = "It was resolved by hand.";
  incident.resolution = Resolution::by_hand;
  incident.heard = true;
}

}  // namespace flakecast::incidents
