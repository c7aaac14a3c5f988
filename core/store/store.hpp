#pragma once

#include <optional>

#include "model/alert.hpp"
#include "model/collector.hpp"
#include "model/incident.hpp"
#include "store/connection.hpp"

namespace flakecast {

/// What one scan leaves for the next. For one thread at a time; every call throws Error if the database fails.
/// Calls that write belong inside `transaction`.
class Store {
 public:
  using State = std::map<std::string, std::string, std::less<>>;

  /// A writer creates or migrates the store; to a reader, one that does not exist is empty.
  explicit Store(const StoreOptions& options);

  /// Commits all that `work` does, or nothing.
  void transaction(const std::function<void()>& work) { connection_->transaction(work); }
  /// Waits until no other process scans this store. The lock ends with the result, or with the process.
  std::shared_ptr<void> lock_scans() { return connection_->lock_scans(); }

  /// Merges the records in `window` with their stored copies, which `records` takes in on the way.
  /// Returns how many were new or changed; the others are not written.
  int64_t add_records(Collector& records, Window window);
  void load_records(Window window, Collector& into);
  int64_t count_records_before(Time time);
  /// When the stored copy of a record finished; 0 if there is none, or it has not. `names` has the record's texts.
  Time finish_of(const Table& names, const Record& record);

  /// A plugin's state.
  State load_state(std::string_view scope);
  /// Sets these entries, and leaves the others.
  void save_state(std::string_view scope, const State& state);

  Ledger load_ledger();
  void save_ledger(const Ledger& ledger);

  /// Oldest first. Leaves out those that were over, with no word owed to any sink, before `since`.
  std::vector<Incident> load_incidents(Time since = 0);
  void save_incident(const Incident& incident);

  enum class AlertStatus { waiting, sent, refused };

  /// How many alerts have ever been queued.
  int64_t alerts_so_far();
  void queue_alert(const Alert& alert);
  /// The oldest that is waiting.
  std::optional<Alert> next_alert(std::string_view sink);
  /// Saves what came of an attempt.
  void update_alert(const Alert& alert, AlertStatus status, std::string_view reason);
  /// How many are waiting, by sink.
  std::map<std::string, int64_t> count_waiting_alerts();

  std::string load_receipt(const Alert& alert);
  void save_receipt(const Alert& alert, std::string_view receipt);

  /// Deletes the records, finished incidents and settled alerts from before `time`.
  void forget_before(Time time);

 private:
  std::unique_ptr<Connection> connection_;
};

}  // namespace flakecast
