#include "store/store.hpp"

#include <spdlog/spdlog.h>

#include <flakecast/error.hpp>
#include <flakecast/limits.hpp>
#include <flakecast/text.hpp>
#include <thread>

#include "model/wire.hpp"
#include "store/postgres_address.hpp"
#include "store/rosters.hpp"
#include "store/schema.hpp"

namespace flakecast::store {
namespace {

/// PostgreSQL's index takes 2,704 bytes. A longer name of state is stored cut, and whole in the value.
constexpr size_t kLongestStateName = 1024;
constexpr std::string_view kCutState = "flakecast.cut:";

std::string cut_state_name(std::string_view name) {
  return std::string(kCutState) + cut_name(name, kLongestStateName - kCutState.size());
}

void read_state(const Row& row, Store::State& state) {
  if (!row.bytes(0).starts_with(kCutState)) {
    state.emplace(row.bytes(0), row.bytes(1));
    return;
  }
  model::WireReader in(row.bytes(1));
  const std::string name(in.text());
  state[name] = in.text();  // an older release may have left a row under the whole name
}

}  // namespace

std::string store_name(const StoreOptions& options) {
  return options.url.empty() ? options.file.string() : printable_address(options.url);
}

bool store_exists(const StoreOptions& options) {
  return options.url.empty() ? std::filesystem::exists(options.file)
                             : connect_to_postgres(options)->schema_version() != 0;
}

Store::Store(const StoreOptions& options) : options_(options), connection_(open_current_schema(options)) {}

Lock Store::lock_scans() {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point since = Clock::now();
  for (bool first = true;; first = false) {
    if (Lock lock = try_lock_scans()) return lock;
    if (first) spdlog::info("waiting for another scan of {}", printable(connection_->name()));
    if ((options_.stop && *options_.stop) || Clock::now() - since >= std::chrono::seconds(options_.lock_timeout)) {
      throw Error("the store {}: another scan of it is still running; lock_timeout is {} s", connection_->name(),
                  options_.lock_timeout);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

Store::State Store::load_state(std::string_view scope) {
  State state;
  connection_->query("SELECT name, value FROM state WHERE scope = $1", {scope},
                     [&](const Row& row) { read_state(row, state); });
  return state;
}

Store::State Store::load_state(std::string_view scope, std::string_view repo) {
  State state;
  connection_->query("SELECT name, value FROM state WHERE scope = $1 AND repo IN ('', $2)", {scope, repo},
                     [&](const Row& row) { read_state(row, state); });
  return state;
}

void Store::save_state(std::string_view scope, const State& state) {
  const auto save = [&](std::string_view repo, std::string_view name, std::string_view value) {
    connection_->execute(
        "INSERT INTO state VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (scope, repo, name) DO UPDATE SET value = excluded.value WHERE state.value <> excluded.value",
        {scope, repo, Blob{name}, Blob{value}});
  };
  for (const auto& [name, value] : state) {
    const std::string_view repo = repo_of_state(name);
    if (name.size() <= kLongestStateName) {
      save(repo, name, value);
      continue;
    }
    model::WireWriter out;
    out.text(name);
    out.text(value);
    save(repo.size() <= kLongestStateName ? repo : "", cut_state_name(name), out.take());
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

}  // namespace flakecast::store
