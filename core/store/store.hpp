#pragma once

#include <optional>

#include "model/alert.hpp"
#include "model/collector.hpp"
#include "model/incident.hpp"
#include "model/sink_health.hpp"
#include "store/connection.hpp"
#include "store/rounds.hpp"

namespace flakecast::store {

/// What one scan leaves for the next. For one thread at a time; every call throws Error if the database fails.
/// Calls that write belong inside `transaction`.
class Store {
 public:
  using State = std::map<std::string, std::string, std::less<>>;

  /// A writer creates or migrates the store; to a reader, one that does not exist is empty.
  explicit Store(const StoreOptions& options);

  /// Commits all that `work` does, or nothing.
  void transaction(const std::function<void()>& work) { connection_->transaction(Transaction::exclusive, work); }
  /// All that `work` reads is as of one moment. It waits for no writer, and holds none up.
  void snapshot(const std::function<void()>& work) { connection_->transaction(Transaction::snapshot, work); }

  /// Waits until no other process scans this store.
  Lock lock_scans();
  /// Null if another is scanning.
  Lock try_lock_scans() { return connection_->try_lock(kScanLock); }
  /// Null if another is delivering to this sink.
  Lock try_lock_sink(const std::string& sink) { return connection_->try_lock("sink/" + sink); }

  /// Merges the records in `window` with their stored copies, which `records` takes in on the way.
  /// Returns how many were new or changed; the others are not written.
  int64_t add_records(model::Collector& records, model::Window window);
  /// If `repos` names any, only theirs.
  void load_records(model::Window window, model::Collector& into, const model::Texts& repos = {});
  int64_t count_records_before(Time time);
  int64_t count_records_after(Time time);
  /// The time of the newest record that is no later than `time`; 0 if there is none.
  Time newest_record_until(Time time);
  /// When the stored copy of a record finished; 0 if there is none, or it has not. `names` has the record's texts.
  Time finish_of(const Table& names, const Record& record);
  /// That copy itself, as a table with one record or none.
  TableBuilder copy_of(const Table& names, const Record& record);

  /// A plugin's state.
  State load_state(std::string_view scope);
  /// Of the entries that are kept under a repository, only this one's.
  State load_state(std::string_view scope, std::string_view repo);
  /// Sets these entries, and leaves the others.
  void save_state(std::string_view scope, const State& state);

  model::ScanState load_scan_state();
  void save_scan_state(const model::ScanState& state);

  /// Oldest first. Leaves out those that were over, with no word owed to any sink, before `since`.
  std::vector<model::Incident> load_incidents(Time since = 0);
  std::optional<model::Incident> load_incident(std::string_view id);
  void save_incident(const model::Incident& incident);

  /// By these a server knows that what it shows is out of date.
  enum class Counter {
    edits,  ///< how often people have acted on incidents
    writes  ///< how often records were added or changed
  };
  int64_t counter_value(Counter counter);
  void increment(Counter counter);

  enum class AlertStatus { waiting, sent, refused };

  /// How many alerts have ever been queued.
  int64_t alerts_so_far();
  void queue_alert(const model::Alert& alert);
  /// The oldest that is waiting.
  std::optional<model::Alert> next_alert(std::string_view sink);
  /// Saves what came of an attempt.
  void update_alert(const model::Alert& alert, AlertStatus status, std::string_view reason);
  /// Those that tell of an incident, digests included, oldest first.
  std::vector<model::AlertState> alerts_about(std::string_view incident);
  /// How many are waiting, by sink.
  std::map<std::string, int64_t> count_waiting_alerts();

  model::SinksHealth load_sinks_health();
  void save_sink_health(const std::string& sink, const model::SinkHealth& health);

  std::string load_receipt(const model::Alert& alert);
  void save_receipt(const model::Alert& alert, std::string_view receipt);

  /// Deletes the records, finished incidents and settled alerts from before `time`.
  void forget_before(Time time);

  /// The work that `serve` workers share. It must not outlive this.
  Rounds rounds() { return Rounds(*connection_); }

  /// Copies everything, in one transaction of its own. Throws Error unless `target` is empty.
  /// Returns the number of rows, by table.
  std::map<std::string, int64_t> copy_to(Store& target);

 private:
  StoreOptions options_;
  std::unique_ptr<Connection> connection_;
};

/// What to call a store in a message. It holds no password.
std::string store_name(const StoreOptions& options);
/// False until a writer has created it.
bool store_exists(const StoreOptions& options);

}  // namespace flakecast::store
