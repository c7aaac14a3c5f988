#pragma once

#include <condition_variable>
#include <thread>

#include "dashboard/snapshot.hpp"
#include "engine/task.hpp"

namespace flakecast::serve {

/// Holds the snapshot of some repositories that requests are answered from. Safe to use from any thread.
/// A scan hands its analysis over. Before the first, where another worker analyses, or once someone has acted on an
/// incident or edited the marks, it reads the store itself, but only when someone asks.
class SnapshotCache {
 public:
  /// `repos` is empty for all.
  SnapshotCache(const engine::Engine& shared, model::Texts repos);

  void show(std::shared_ptr<const dashboard::Snapshot> snapshot);
  /// Some worker changed the store at this time.
  void note_change(Time time);

  struct Current {
    std::shared_ptr<const dashboard::Snapshot> snapshot;
    uint64_t version;  ///< grows with each new snapshot
  };
  /// Waits if there is none yet, and for a moment if it is out of date. Throws Error if none can be taken.
  Current current();

  /// One that has all that the store holds now, and is at most five minutes old. It waits for that, and all who wait
  /// share one analysis. Null if none could be taken.
  std::shared_ptr<const dashboard::Snapshot> up_to_date();

 private:
  /// Call with the lock held.
  void start_reading();
  void read_store();
  /// See model::Freshness. Empty if the store cannot be read.
  std::string edits() const;

  const engine::Engine& engine_;
  const model::Texts repos_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const dashboard::Snapshot> snapshot_;
  uint64_t version_ = 0;
  Time complete_until_ = 0;  ///< the snapshot has every change up to then
  Time changed_at_ = 0;
  std::string edits_tried_;  ///< by the last reading since the last scan, which may have failed
  bool is_reading_ = false;
  uint64_t readings_ = 0;           ///< that have been started
  uint64_t last_good_reading_ = 0;  ///< its number, from 1
  std::jthread reader_;
};

/// A cache for all the repositories, and one for each set of them that a token is confined to.
class Snapshots {
 public:
  explicit Snapshots(const engine::Engine& shared);

  SnapshotCache& of(const model::Texts& repos) { return caches_.at(repos); }
  /// `snapshot` is of all the repositories.
  void show(std::shared_ptr<const dashboard::Snapshot> snapshot);
  void note_change(Time time);

 private:
  std::map<model::Texts, SnapshotCache> caches_;
};

}  // namespace flakecast::serve
