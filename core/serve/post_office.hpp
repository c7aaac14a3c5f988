#pragma once

#include <condition_variable>
#include <future>
#include <thread>

#include "serve/attempts.hpp"
#include "serve/status_board.hpp"

namespace flakecast {

/// Watches the outbox, whoever fills it, and gives each sink that has something due a thread and a connection of its
/// own. So a sink that hangs delays neither a scan nor another sink. It works until `settings.stop` is set.
class PostOffice {
 public:
  PostOffice(const Settings& settings, StatusBoard& board);

  /// A scan has ended: looks at the outbox at once. Its heartbeats replace any that are still unsent.
  void post(Heartbeats heartbeats);

 private:
  struct Counter {
    std::future<bool> delivery{};
    BackOff back_off{};
    std::vector<Alert> heartbeats{};
  };

  void run(const std::stop_token& closing);
  void take_in(const Heartbeats& heartbeats);
  void look_at_outbox();
  bool has_something_due(const std::string& sink, const Counter& counter);
  bool deliver(const std::string& sink, const std::vector<Alert>& heartbeats) const;

  const Settings& settings_;
  StatusBoard& board_;

  std::mutex mutex_;
  std::condition_variable_any was_posted_;
  std::optional<Heartbeats> posted_;

  // Only the watching thread touches these.
  std::optional<Store> store_;
  std::map<std::string, Counter> counters_;  ///< by sink
  int64_t heartbeats_as_of_ = 0;

  std::jthread watcher_;
};

}  // namespace flakecast
