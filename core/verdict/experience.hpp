#pragma once

#include <tsl/robin_map.h>

#include <boost/container_hash/hash.hpp>

#include "verdict/case.hpp"

namespace flakecast {

/// How many tests failed together, and whether they are scattered over the suite.
inline constexpr uint8_t kShapes = 9;
inline constexpr uint8_t kNoShape = kShapes;
uint8_t shape_of(size_t tests, bool scattered);

/// What each repository's failures have looked like, counted by their weights: a red that an outage explains
/// teaches nothing about flakes. A case is forgotten before it is weighed again, so it never vouches for itself.
class Experience {
 public:
  explicit Experience(const History& history) : history_(history) {}

  /// Call once for each record, as it comes into view.
  void count(RecordId id);
  void learn(const Case& red) { add(red, 1); }
  void forget(const Case& red) { add(red, -1); }

  /// The probability that a change breaks this job.
  double change_rate(RecordId id) const;
  /// The probability that a one-off fault of a machine fails it: the rate of its pool, drawn to that of its repository.
  double blip_rate(RecordId id) const;

  /// The probability, for each origin, that the job would end at this step and at this point.
  ByOrigin manner(const Case& red) const;
  ByOrigin shape(RecordId id, uint8_t shape) const;
  /// How common a signature is among the repository's failures; 1 for none.
  double frequency(RecordId id, uint32_t signature) const;
  /// How many times likelier than that it is for each origin.
  ByOrigin lift(RecordId id, uint32_t signature) const;

 private:
  enum Topic : uint32_t { kJobs, kBlips, kChangesTried, kChangesBroken, kSignature, kShape, kEnding, kManner, kStep };
  using Key = std::array<uint32_t, 4>;

  void add(const Case& red, double sign);
  void add(const Key& key, const ByOrigin& weights, double sign);
  ByOrigin get(const Key& key) const;

  const History& history_;
  tsl::robin_map<Key, ByOrigin, boost::hash<Key>> counts_;
};

}  // namespace flakecast
