#include "incidents/tracking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <utility>

#include "incidents/matching.hpp"
#include "incidents/sightings.hpp"

namespace flakecast {
namespace {

using State = Incident::State;

bool is_flaky(const Sighting& sighting) { return sighting.kind.starts_with("flaky_"); }

void enter_state(Incident& incident, State state, Time now) {
  if (std::exchange(incident.state, state) != state) incident.state_since = now;
}

/// Adds where the sighting is to where the incident has been. True if that is anywhere new.
bool extend_reach(Incident& incident, const Sighting& sighting) {
  const size_t before = incident.reach.size();
  // A flake, or a sick machine, turns up in one job after another without having spread.
  const bool strays = is_flaky(sighting) || !sighting.facet("pools").empty() || !sighting.facet("runners").empty();
  for (const std::string_view facet : {"repos", "pools", "runners", "components", "platforms"}) {
    if (strays && (facet == "components" || facet == "platforms")) continue;
    for (const std::string& value : sighting.facet(facet)) incident.reach.insert(fmt::format("{}={}", facet, value));
  }
  return incident.reach.size() > before;
}

class Tracker {
 public:
  Tracker(std::vector<Incident>& incidents, const IncidentPolicy& policy, const ScanContext& scan)
      : incidents_(incidents), policy_(policy), scan_(scan) {
    for (size_t position = 0; position < incidents.size(); ++position) positions_[incidents[position].id] = position;
  }

  /// Returns the id of each sighting's incident.
  std::vector<std::string> follow(std::span<const Sighting> sightings) {
    const std::vector<Lineage> lineages = match_incidents(incidents_, sightings, policy_.reopen);
    // New incidents come first, so that a part that splits off takes after its parent as that was.
    std::vector<std::string> ids;
    ids.reserve(sightings.size());
    for (size_t i = 0; i < sightings.size(); ++i) {
      ids.push_back(lineages[i].continues ? incidents_[*lineages[i].continues].id : start(sightings[i], lineages[i]));
    }
    const auto explanations = find_explanations(sightings);
    for (size_t i = 0; i < sightings.size(); ++i) {
      Incident& incident = named(ids[i]);
      for (const size_t absorbed : lineages[i].absorbs) absorb(incident, incidents_[absorbed]);
      incident.explained_by = explanations[i] ? ids[*explanations[i]] : "";
      see(incident, sightings[i]);
    }
    settle_unseen({ids.begin(), ids.end()});
    return ids;
  }

  Changes changes;

 private:
  Incident& named(const std::string& id) { return incidents_[positions_.at(id)]; }

  std::string start(const Sighting& sighting, const Lineage& lineage) {
    constexpr size_t kDigits = 10;
    std::string id = fmt::format("{}\n{}\n{}", sighting.kind, sighting.key, sighting.first_seen);
    do {
      id = stable_hash(id).substr(0, kDigits);
    } while (positions_.contains(id));

    Incident incident{.latest = sighting, .state_since = scan_.now, .peak = sighting.severity};
    if (lineage.split_from && sighting.severity <= incidents_[*lineage.split_from].peak) {
      incident = incidents_[*lineage.split_from];  // people have heard of these reds
      if (sighting.resolved) incident.told.clear();
    } else if (sighting.resolved && scan_.first) {
      incident.state = State::resolved;
      incident.heard = true;
    }
    incident.id = id;
    incident.opened_at = scan_.now;
    extend_reach(incident, sighting);
    positions_[id] = incidents_.size();
    incidents_.push_back(std::move(incident));
    return id;
  }

  static void absorb(Incident& survivor, Incident& absorbed) {
    if (std::exchange(absorbed.merged_into, survivor.id) == survivor.id) return;
    survivor.heard |= absorbed.heard;
    if (absorbed.is_over()) return;
    survivor.peak = std::max(survivor.peak, absorbed.peak);
    survivor.reach.insert(absorbed.reach.begin(), absorbed.reach.end());
    // A sink that knows the cause only by the other id needs no second announcement.
    survivor.told.insert(absorbed.told.begin(), absorbed.told.end());
    survivor.told_at = std::max(survivor.told_at, absorbed.told_at);
  }

  void see(Incident& incident, const Sighting& sighting) {
    const Sighting before = std::exchange(incident.latest, sighting);
    incident.merged_into.clear();
    if (incident.is_over()) {
      incident.latest.last_seen = std::max(sighting.last_seen, before.last_seen);
      if (!has_come_back(sighting, before)) return;
      reopen(incident);
    }
    incident.ending.clear();
    if (sighting.resolved) {
      fade(incident);
    } else {
      enter_state(incident, State::open, scan_.now);
      note_change(incident, before);
    }
  }

  /// Only a new red brings an incident back; the old ones weighed anew do not.
  static bool has_come_back(const Sighting& sighting, const Sighting& before) {
    if (sighting.resolved) return sighting.first_seen > before.last_seen;
    return sighting.last_seen ? sighting.last_seen > before.last_seen : sighting.reds.size() > before.reds.size();
  }

  void reopen(Incident& incident) const {
    enter_state(incident, State::open, scan_.now);
    incident.reopened = std::exchange(incident.heard, false);
    incident.acknowledged = false;
    incident.peak = incident.latest.severity;
    incident.reach.clear();
    extend_reach(incident, incident.latest);
  }

  void note_change(Incident& incident, const Sighting& before) {
    const Sighting& sighting = incident.latest;
    // Read as another kind, the same reds name other things without having spread.
    const bool reread = sighting.kind != before.kind && sighting.reds.size() < 2 * before.reds.size();
    if (extend_reach(incident, sighting) && !reread) changes[incident.id] = Change::wider;
    if (sighting.severity <= incident.peak) return;
    changes[incident.id] = Change::worse;
    incident.peak = sighting.severity;
    incident.acknowledged = false;
  }

  /// Returns false if this scan cannot tell, and so has left the incident as it was.
  bool fade(Incident& incident) const {
    if (is_in_blind_spot(incident.latest)) {
      if (incident.state == State::open && !incident.heard) enter_state(incident, State::fading, scan_.now);
      return false;
    }
    enter_state(incident, State::fading, scan_.now);
    if (has_been_held(incident)) enter_state(incident, State::resolved, scan_.now);
    return true;
  }

  bool has_been_held(const Incident& incident) const {
    constexpr int64_t kMostHolds = 24;
    const Sighting& sighting = incident.latest;
    const int64_t fading_for = scan_.now - incident.state_since;
    const int64_t hold = policy_.hold;
    if (is_flaky(sighting)) return fading_for >= policy_.flaky_hold;
    if (!sighting.resolved && fading_for < hold) return false;
    // A cause that has paused before must stay away for longer than it did then.
    return scan_.now - sighting.last_seen >= std::clamp(2 * sighting.longest_pause, hold, kMostHolds * hold);
  }

  bool is_in_blind_spot(const Sighting& sighting) const {
    if (sighting.reds.empty()) return false;  // it is about a source, whose state is known
    const BlindSpots& spots = scan_.blind_spots;
    return spots.everything || spots.detectors.contains(sighting.detector) ||
           std::ranges::any_of(sighting.facet("repos"), [&](const std::string& r) { return spots.repos.contains(r); });
  }

  void settle_unseen(const Texts& seen) {
    for (Incident& incident : incidents_) {
      if (incident.is_over() || seen.contains(incident.id)) continue;
      if (seen.contains(incident.merged_into) && !named(incident.merged_into).is_over()) continue;
      if (seen.contains(incident.merged_into)) {
        incident.ending = fmt::format("It was part of incident {}, which is over.", incident.merged_into);
        enter_state(incident, State::resolved, scan_.now);
      } else if (fade(incident)) {
        incident.ending = why_gone(incident.latest);
      }
    }
  }

  std::string why_gone(const Sighting& sighting) const {
    if (sighting.reds.empty()) return "It has cleared.";
    if (sighting.first_seen && sighting.first_seen < scan_.window_start) return "Its evidence has left the window.";
    return "The evidence no longer supports it.";
  }

  std::vector<Incident>& incidents_;
  const IncidentPolicy& policy_;
  const ScanContext& scan_;
  std::map<std::string, size_t> positions_;
};

}  // namespace

Tracked track_incidents(std::vector<Incident>& incidents, std::span<const Sighting> sightings,
                        const IncidentPolicy& policy, const ScanContext& scan) {
  std::vector<Recurrence> recurrences = join_recurrences(sightings, policy.reopen);
  std::vector<Sighting> wholes;
  wholes.reserve(recurrences.size());
  for (Recurrence& recurrence : recurrences) wholes.push_back(std::move(recurrence.whole));

  Tracker tracker(incidents, policy, scan);
  const std::vector<std::string> ids = tracker.follow(wholes);
  Tracked tracked{std::vector<std::string>(sightings.size()), std::move(tracker.changes)};
  for (size_t i = 0; i < recurrences.size(); ++i) {
    for (const size_t part : recurrences[i].parts) tracked.ids[part] = ids[i];
  }
  return tracked;
}

void resolve_by_hand(Incident& incident, Time now) {
  if (incident.is_over()) return;
  enter_state(incident, State::resolved, now);
  incident.ending = "It was resolved by hand.";
  incident.heard = true;
}

}  // namespace flakecast
