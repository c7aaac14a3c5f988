#include "store/store.hpp"

#include "store/rosters.hpp"
#include "store/schema.hpp"

namespace flakecast {

Store::Store(const StoreOptions& options) : connection_(open_current_schema(options)) {}

Store::State Store::load_state(std::string_view scope) {
  State state;
  connection_->query("SELECT name, value FROM state WHERE scope = $1", {scope},
                     [&](const Row& row) { state.emplace(row.bytes(0), row.bytes(1)); });
  return state;
}

void Store::save_state(std::string_view scope, const State& state) {
  for (const auto& [name, value] : state) {
    connection_->execute(
        "INSERT INTO state VALUES ($1, $2, $3) "
        "ON CONFLICT (scope, name) DO UPDATE SET value = excluded.value WHERE state.value <> excluded.value",
        {scope, Blob{name}, Blob{value}});
  }
}

void Store::forget_before(Time time) {
  if (connection_->execute("DELETE FROM records WHERE happened_at > 0 AND happened_at < $1", {time})) {
    forget_unused_rosters(*connection_);
  }
  connection_->execute("DELETE FROM incidents WHERE over_since > 0 AND over_since < $1", {time});
  // The newest alert stays, since it keeps the count.
  connection_->execute(
      "DELETE FROM alerts WHERE status <> 'waiting' AND tried_at < $1 AND place < (SELECT max(place) FROM alerts)",
      {time});
  connection_->execute(
      "DELETE FROM receipts WHERE subject NOT IN (SELECT id FROM incidents UNION SELECT subject FROM alerts)");
}

}  // namespace flakecast
