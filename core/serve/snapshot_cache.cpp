#include "serve/snapshot_cache.hpp"

#include <flakecast/error.hpp>
#include <flakecast/time.hpp>

#include "serve/attempts.hpp"
#include "serve/snapshots.hpp"

namespace flakecast::serve {

SnapshotCache::SnapshotCache(const engine::Engine& shared, model::Texts repos)
    : engine_(shared), repos_(std::move(repos)) {}

std::string SnapshotCache::edits() const try { return engine::Task(engine_).freshness().edits; } catch (const Error&) {
  return {};
}

void SnapshotCache::show(std::shared_ptr<const dashboard::Snapshot> snapshot) {
  const std::scoped_lock lock(mutex_);
  snapshot_.swap(snapshot);
  ++version_;
  complete_until_ = std::time(nullptr);
  edits_tried_.clear();
  changed_.notify_all();
}

void SnapshotCache::note_change(Time time) {
  const std::scoped_lock lock(mutex_);
  changed_at_ = time;
}

SnapshotCache::Current SnapshotCache::current() {
  constexpr std::chrono::seconds kPatience(2);
  const auto give_up = std::chrono::steady_clock::now() + kPatience;
  const std::string latest = edits();
  std::unique_lock lock(mutex_);
  if (complete_until_ > std::time(nullptr)) complete_until_ = 0;  // the clock has been set back
  const auto lacks_edits = [&] {
    return snapshot_ && !latest.empty() && latest != snapshot_->freshness().edits && latest != edits_tried_;
  };
  if (lacks_edits()) changed_.wait_until(lock, give_up, [&] { return !is_reading_; });
  if (!is_reading_ && (!snapshot_ || changed_at_ > complete_until_ || lacks_edits())) {
    start_reading();
    changed_.wait_until(lock, give_up, [&] { return !is_reading_; });
  }
  changed_.wait(lock, [&] { return snapshot_ || !is_reading_; });
  if (!snapshot_) throw Error("the store cannot be analysed");
  return {snapshot_, version_};
}

std::shared_ptr<const dashboard::Snapshot> SnapshotCache::up_to_date() {
  constexpr Time kOldest = 5 * kMinute;
  engine::Task task(engine_);
  store::Store& store = task.existing_store(store::Access::read);
  const model::Freshness latest = task.freshness();
  // A record from a clock that is ahead comes into the window with no write.
  const Time earliest = std::max(task.now() - kOldest, store.newest_record_until(task.now()));
  std::unique_lock lock(mutex_);
  const auto has_all = [&, readings_before = readings_] {
    if (last_good_reading_ > readings_before) return true;
    return snapshot_ && snapshot_->freshness() == latest && complete_until_ >= changed_at_ &&
           snapshot_->history().now() >= earliest && snapshot_->history().now() <= task.now();
  };
  // A reading that is under way may have begun too early.
  for (int round = 0; round < 2 && !has_all(); ++round) {
    const bool starts_one = !is_reading_;
    if (starts_one) start_reading();
    changed_.wait(lock, [&, reading = readings_] { return readings_ != reading || !is_reading_; });
    if (starts_one) break;
  }
  return has_all() ? snapshot_ : nullptr;
}

void SnapshotCache::start_reading() {
  is_reading_ = true;
  ++readings_;
  reader_ = std::jthread(&SnapshotCache::read_store, this);
}

void SnapshotCache::read_store() {
  const Time began = std::time(nullptr);
  const std::string seen = edits();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const dashboard::Snapshot> before = snapshot_;
  const uint64_t version = version_;
  lock.unlock();
  std::shared_ptr<const dashboard::Snapshot> taken;
  attempt(engine_.settings(), [&] {
    engine::Task task = task_for(engine_, repos_);
    // What the last scan could not read is still missing.
    taken = take_snapshot(task, before && task.has_store() && repos_.empty() ? &before->diagnostics() : nullptr);
  });
  lock.lock();
  if (version == version_) edits_tried_ = seen;
  if (taken && version == version_) {
    last_good_reading_ = readings_;
    snapshot_.swap(taken);
    ++version_;
    complete_until_ = began - 1;  // a change later in the same second may have been missed
  }
  is_reading_ = false;
  changed_.notify_all();
}

Snapshots::Snapshots(const engine::Engine& shared) {
  caches_.try_emplace({}, shared, model::Texts());
  for (const config::Token& token : shared.settings().config.serving.tokens)
    caches_.try_emplace(token.repos, shared, token.repos);
}

void Snapshots::show(std::shared_ptr<const dashboard::Snapshot> snapshot) {
  of({}).show(std::move(snapshot));
  for (auto& [repos, cache] : caches_) {
    if (!repos.empty()) cache.note_change(std::time(nullptr));
  }
}

void Snapshots::note_change(Time time) {
  for (auto& [repos, cache] : caches_) cache.note_change(time);
}

}  // namespace flakecast::serve
