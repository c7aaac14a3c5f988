#include "serve/showcase.hpp"

#include <flakecast/error.hpp>

#include "serve/attempts.hpp"

namespace flakecast {

void Showcase::show(std::shared_ptr<const Snapshot> snapshot) {
  const std::scoped_lock lock(mutex_);
  snapshot_.swap(snapshot);
  complete_until_ = std::time(nullptr);
  changed_.notify_all();
}

void Showcase::note_change(Time time) {
  const std::scoped_lock lock(mutex_);
  changed_at_ = time;
}

std::shared_ptr<const Snapshot> Showcase::current() {
  constexpr std::chrono::seconds kPatience(2);
  std::unique_lock lock(mutex_);
  if (!is_reading_ && (!snapshot_ || changed_at_ > complete_until_)) {
    is_reading_ = true;
    reader_ = std::jthread(&Showcase::read_store, this);
    changed_.wait_for(lock, kPatience, [&] { return !is_reading_; });
  }
  changed_.wait(lock, [&] { return snapshot_ || !is_reading_; });
  if (!snapshot_) throw Error("the store cannot be analysed");
  return snapshot_;
}

void Showcase::read_store() {
  const Time began = std::time(nullptr);
  std::shared_ptr<const Snapshot> taken;
  attempt(settings_, [&] { with_engine(settings_, [&](Engine& engine) { taken = Snapshot::take(engine); }); });
  const std::scoped_lock lock(mutex_);
  if (taken && complete_until_ < began) {
    snapshot_.swap(taken);
    complete_until_ = began - 1;  // a change later in the same second may have been missed
  }
  is_reading_ = false;
  changed_.notify_all();
}

}  // namespace flakecast
