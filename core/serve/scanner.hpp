// The ways in which `serve` keeps to its schedule.
#pragma once

#include <memory>

#include "serve/outbox_worker.hpp"
#include "serve/snapshot_cache.hpp"
#include "serve/webhook_news.hpp"

namespace flakecast::serve {

class Scanner {
 public:
  /// The rest of the service, which outlives the scanner.
  struct Parts {
    engine::Engine& shared;
    Metrics& metrics;
    OutboxWorker& outbox;
    Snapshots& snapshots;
    WebhookNews& news;
  };

  explicit Scanner(const Parts& parts)
      : engine_(parts.shared),
        settings_(parts.shared.settings()),
        metrics_(parts.metrics),
        snapshots_(parts.snapshots),
        news_(parts.news),
        outbox_(parts.outbox) {}
  virtual ~Scanner() = default;

  /// Does what is due, if anything. A failure is logged, and shown on the board.
  virtual void step() = 0;

 protected:
  /// By the schedule, whose times a long scan skips; or sooner, to fetch the log of a failure that a webhook brought.
  bool is_scan_due(Time last_began, Time last_ended) const;
  /// Reloads the rules, scans and publishes. A failure is logged and counted.
  void scan_with(engine::ScanOutcome (*scan)(engine::Task&));
  void publish(engine::ScanOutcome round, engine::Task& task, double seconds);
  /// Judges and announces what webhooks brought, if anything. It takes at most a quarter of the time.
  void analyse_news();

  engine::Engine& engine_;
  const engine::Settings& settings_;
  Metrics& metrics_;
  Snapshots& snapshots_;
  WebhookNews& news_;

 private:
  OutboxWorker& outbox_;
  std::chrono::steady_clock::time_point next_analysis_;
};

/// Does each scan whole.
std::unique_ptr<Scanner> lone_scanner(const Scanner::Parts& parts);
/// For a server with no store.
std::unique_ptr<Scanner> file_scanner(const Scanner::Parts& parts);
/// Shares each scan with the other workers on its PostgreSQL store, if there are any.
std::unique_ptr<Scanner> worker(const Scanner::Parts& parts);

}  // namespace flakecast::serve
