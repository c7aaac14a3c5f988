#include "serve/post_office.hpp"

namespace flakecast {

PostOffice::PostOffice(const Settings& settings, StatusBoard& board) : settings_(settings), board_(board) {
  for (const auto& [name, sink] : settings.config.sinks) {
    if (sink.enabled) counters_.try_emplace(name);
  }
  if (!counters_.empty()) watcher_ = std::jthread(std::bind_front(&PostOffice::run, this));
}

void PostOffice::post(Heartbeats heartbeats) {
  const std::scoped_lock lock(mutex_);
  posted_ = std::move(heartbeats);
  was_posted_.notify_one();
}

void PostOffice::run(const std::stop_token& closing) {
  constexpr std::chrono::milliseconds kLookEvery(500);
  for (BackOff back_off; !closing.stop_requested();) {
    if (back_off.is_over() && !*settings_.stop) {
      const bool looked = attempt(settings_, [&] { look_at_outbox(); });
      if (!looked) store_.reset();
      back_off.note(looked);
    }
    std::unique_lock lock(mutex_);
    if (was_posted_.wait_for(lock, closing, kLookEvery, [&] { return posted_.has_value(); })) take_in(*posted_);
    posted_.reset();
  }
}

void PostOffice::take_in(const Heartbeats& heartbeats) {
  heartbeats_as_of_ = heartbeats.alerts_so_far;
  for (auto& [sink, counter] : counters_) counter.heartbeats.clear();
  for (const Alert& heartbeat : heartbeats.messages) counters_.at(heartbeat.sink).heartbeats.push_back(heartbeat);
}

void PostOffice::look_at_outbox() {
  if (!store_) store_.emplace(store_options(settings_, settings_.config.store, Access::write));
  if (store_->alerts_so_far() != heartbeats_as_of_) take_in({});
  std::map<std::string, int64_t> waiting = store_->count_waiting_alerts();
  for (auto& [sink, counter] : counters_) {
    board_.note_waiting(sink, waiting[sink]);
    if (counter.delivery.valid()) {
      if (counter.delivery.wait_for(std::chrono::seconds(0)) != std::future_status::ready) continue;
      counter.back_off.note(counter.delivery.get());
    }
    // The lock is only tried, to spare an engine while another worker has the sink. The delivery takes it anew.
    if (!has_something_due(sink, counter) || !store_->try_lock_sink(sink)) continue;
    counter.delivery =
        std::async(std::launch::async, &PostOffice::deliver, this, sink, std::exchange(counter.heartbeats, {}));
  }
}

bool PostOffice::has_something_due(const std::string& sink, const Counter& counter) {
  if (!counter.back_off.is_over()) return false;
  const std::optional<Alert> alert = store_->next_alert(sink);
  return alert ? due_at(*alert, settings_.backs_off) <= std::time(nullptr) : !counter.heartbeats.empty();
}

bool PostOffice::deliver(const std::string& sink, const std::vector<Alert>& heartbeats) const {
  return attempt(settings_, [&] {
    with_engine(settings_, [&](Engine& engine) { board_.note_deliveries(Monitor(engine).deliver(sink, heartbeats)); });
  });
}

}  // namespace flakecast
