#pragma once

#include "dispatch/delivery.hpp"
#include "dispatch/planning.hpp"
#include "engine/engine.hpp"

namespace flakecast {

/// What a scan has to tell sinks outside the outbox. It is out of date once another alert has been queued.
struct Heartbeats {
  std::vector<Alert> messages{};
  int64_t alerts_so_far = 0;
};

/// What came of a scan with a store.
struct Round {
  Analysis analysis;  ///< its findings carry their incidents' ids
  std::vector<Incident> incidents{};
  std::vector<Alert> alerts{};  ///< that this scan queued, or would have
  std::vector<DeliveryReport> deliveries{};
  Heartbeats heartbeats{};
  bool sources_failed = false;
};

/// Runs the stages that need a store: ingestion before the engine's, and incidents and dispatch after them.
/// Every call throws Error if there is no store or it fails. What fails in part goes to the engine's diagnostics.
class Monitor {
 public:
  explicit Monitor(Engine& engine) : engine_(engine), config_(engine.settings().config) {}

  /// Adds the inputs to the store.
  /// `identity` has one record: the job that inputs which name none, such as test reports, are from.
  Ingested ingest(const fc_table* identity);
  Ingested ingest(const Table& records);

  /// Ingests, analyses the window, moves the incidents on, and sends what is due. Waits for any other scan to end.
  Round scan();
  /// The same, but it changes and sends nothing.
  Round rehearse();

  /// A scan that leaves its alerts in the outbox.
  Round scan_and_queue();
  /// Sends what is waiting for one sink, and then its heartbeats, unless another process is doing so.
  std::vector<DeliveryReport> deliver(std::string_view sink, std::span<const Alert> heartbeats);

  /// The scopes of the enabled sources, which are the first shares of a round.
  std::vector<std::string> shared_sources() const;
  FetchedShare fetch(const Share& share);
  /// Does the rest of `scan_and_queue` for the workers' round, and ends it. Nothing if another worker does.
  std::optional<Round> conclude_round();

  /// Gives the findings the ids of their incidents, and changes nothing.
  void name_findings(Analysis& analysis);

  /// Oldest first.
  std::vector<Incident> incidents();
  /// Changes and returns the incident whose id starts with `id`. Throws Error unless there is just one.
  Incident amend(std::string_view id, const std::function<void(Incident&)>& change);

 private:
  /// Incidents as of a scan, and all else that must be saved with them.
  struct Step {
    Ledger ledger;
    std::vector<Incident> before;
    std::vector<Incident> incidents{};
    Changes changes{};
    Plan plan{};
  };

  StoreIntake store_intake();
  Time retained_since() const;
  void finish_fetching(StoreIntake& intake) const;
  std::vector<SourceReport> fetch_all();
  /// Analyses the window, and saves what follows together with whatever `also` writes. Needs the scan lock.
  Round conclude(std::span<const SourceReport> reports, const Router& router, std::span<const ConfiguredSink> sinks,
                 const std::function<void()>& also = {});
  Step track(Analysis& analysis, std::span<const SourceReport> reports);
  /// Tracks and plans. A scan as of a time before the last one only names its findings.
  std::optional<Step> advance(Analysis& analysis, std::span<const SourceReport> reports, const Router& router,
                              std::span<const ConfiguredSink> sinks);
  void save(const Step& step);
  std::vector<DeliveryReport> deliver(std::span<const ConfiguredSink> sinks, std::span<const Alert> heartbeats);

  Engine& engine_;
  const Config& config_;
};

}  // namespace flakecast
