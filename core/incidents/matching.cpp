#include "incidents/matching.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace flakecast {
namespace {

/// Finds the sightings that share reds with another, without comparing every pair.
class RedIndex {
 public:
  explicit RedIndex(std::span<const Sighting> sightings) {
    for (size_t position = 0; position < sightings.size(); ++position) {
      for (const uint64_t red : sightings[position].reds) holders_[red].push_back(position);
    }
  }

  /// The number of shared reds, by position.
  std::map<size_t, size_t> overlaps(const Sighting& other) const {
    std::map<size_t, size_t> shared;
    for (const uint64_t red : other.reds) {
      const auto found = holders_.find(red);
      if (found == holders_.end()) continue;
      for (const size_t position : found->second) ++shared[position];
    }
    return shared;
  }

 private:
  std::unordered_map<uint64_t, std::vector<size_t>> holders_;
};

/// An outage and a bad runner are two readings of the same failures, and more evidence can turn one into the other.
std::string_view family_of(std::string_view kind) { return kind == "bad_runner" ? "runner_outage" : kind; }

/// Kinds that tell what some failures led to, and not why they happened.
bool is_consequence(std::string_view kind) {
  return kind == "unshipped_release" || kind == "masked_failure" || kind == "missing_results" ||
         kind == "queue_backlog";
}

bool has_same_key(const Sighting& a, const Sighting& b) { return a.kind == b.kind && a.key == b.key; }

/// One job can fail for two causes, so a few shared reds prove nothing, and nor do many if the tests differ.
bool is_same_cause(const Sighting& a, const Sighting& b, size_t shared) {
  if (has_same_key(a, b)) return true;
  if (family_of(a.kind) != family_of(b.kind) || 2 * shared < std::min(a.reds.size(), b.reds.size())) return false;
  const Texts& ours = a.facet("tests");
  const Texts& theirs = b.facet("tests");
  return ours.empty() || theirs.empty() ||
         std::ranges::any_of(ours, [&](const std::string& test) { return theirs.contains(test); });
}

bool is_within_reach(const Incident& incident, const Sighting& sighting, int64_t reopen) {
  if (!incident.is_over() && !sighting.resolved) return true;
  return sighting.first_seen - incident.latest.last_seen <= reopen &&
         incident.latest.first_seen - sighting.last_seen <= reopen;
}

/// Each incident goes to the sighting that has most of its reds. Returns which of them found one.
std::vector<bool> match_by_reds(std::span<const Incident> incidents, std::span<const Sighting> sightings,
                                std::vector<Lineage>& lineages) {
  const RedIndex index(sightings);
  std::vector<bool> taken(incidents.size());
  for (size_t incident = 0; incident < incidents.size(); ++incident) {
    const Sighting& before = incidents[incident].latest;
    std::map<size_t, size_t> heirs = index.overlaps(before);
    std::erase_if(heirs, [&](const auto& heir) { return !is_same_cause(before, sightings[heir.first], heir.second); });
    if (heirs.empty()) continue;
    const auto claim = [&](const auto& heir) {
      const Sighting& sighting = sightings[heir.first];
      return std::tuple(sighting.kind == before.kind, heir.second, has_same_key(before, sighting));
    };
    lineages[std::ranges::max_element(heirs, {}, claim)->first].absorbs.push_back(incident);
    taken[incident] = true;
    for (const auto& [heir, shared] : heirs) {
      if (2 * shared >= sightings[heir].reds.size() && !lineages[heir].split_from) lineages[heir].split_from = incident;
    }
  }
  return taken;
}

}  // namespace

std::vector<Lineage> match_incidents(std::span<const Incident> incidents, std::span<const Sighting> sightings,
                                     int64_t reopen) {
  std::vector<Lineage> lineages(sightings.size());
  const std::vector<bool> taken = match_by_reds(incidents, sightings, lineages);
  std::multimap<std::string_view, size_t> left_by_key;
  for (size_t incident = incidents.size(); incident-- > 0;) {
    if (!taken[incident]) left_by_key.emplace(incidents[incident].latest.key, incident);
  }

  // The latest sighting has the first claim on a key.
  for (size_t position = sightings.size(); position-- > 0;) {
    Lineage& lineage = lineages[position];
    const Sighting& sighting = sightings[position];
    if (lineage.absorbs.empty()) {
      const auto [first, end] = left_by_key.equal_range(sighting.key);
      const auto namesake = std::find_if(first, end, [&](const auto& entry) {
        const Incident& incident = incidents[entry.second];
        return has_same_key(incident.latest, sighting) && is_within_reach(incident, sighting, reopen);
      });
      if (namesake == end) continue;
      lineage.absorbs.push_back(namesake->second);
      left_by_key.erase(namesake);
    }
    // The oldest id stays. One that is over gives way to one that is not, which spares a second announcement.
    const auto survivor = std::ranges::min_element(lineage.absorbs, {}, [&](size_t incident) {
      return std::pair(!incidents[incident].merged_into.empty(), incidents[incident].is_over());
    });
    lineage.continues = *survivor;
    lineage.absorbs.erase(survivor);
    lineage.split_from.reset();
  }
  return lineages;
}

std::vector<std::optional<size_t>> find_explanations(std::span<const Sighting> sightings) {
  constexpr double kNearlyAll = 0.8;
  const auto gravity = [](const Sighting& s) { return std::pair(s.severity, !is_consequence(s.kind)); };
  const RedIndex index(sightings);
  std::vector<std::optional<size_t>> explanations(sightings.size());
  for (size_t position = 0; position < sightings.size(); ++position) {
    const Sighting& sighting = sightings[position];
    const Sighting* gravest = &sighting;
    for (const auto& [other, shared] : index.overlaps(sighting)) {
      if (shared < kNearlyAll * sighting.reds.size() || gravity(sightings[other]) <= gravity(*gravest)) continue;
      gravest = &sightings[other];
      explanations[position] = other;
    }
  }
  return explanations;
}

}  // namespace flakecast
