#include "store/schema.hpp"

#include <algorithm>
#include <array>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "store/stored_secrets.hpp"

namespace flakecast::store {
namespace {

struct Migration {
  std::string_view sql;
  void (*then)(Connection&) = nullptr;
};

void key_state_by_repo(Connection& connection) {
  connection.query("SELECT scope, name, value FROM state_1", {}, [&](const Row& row) {
    connection.execute("INSERT INTO state VALUES ($1, $2, $3, $4)",
                       {row.bytes(0), repo_of_state(row.bytes(1)), Blob{row.bytes(1)}, Blob{row.bytes(2)}});
  });
  connection.execute("DROP TABLE state_1");
}

/// The nth takes a store from version n to n + 1. Once released, a migration never changes: add another.
constexpr auto kMigrations = std::to_array<Migration>({{R"(
  CREATE TABLE records (
    repo TEXT NOT NULL, run_id TEXT NOT NULL, attempt BIGINT NOT NULL, job TEXT NOT NULL, job_id TEXT NOT NULL,
    happened_at BIGINT NOT NULL, roster BIGINT NOT NULL, body BYTEA NOT NULL,
    PRIMARY KEY (repo, run_id, attempt, job, job_id));
  CREATE INDEX records_by_time ON records (happened_at);
  CREATE TABLE rosters (id BIGINT PRIMARY KEY, body BYTEA NOT NULL);
  CREATE TABLE tests (id BIGINT PRIMARY KEY, body BYTEA NOT NULL);
  CREATE TABLE state (scope TEXT NOT NULL, name BYTEA NOT NULL, value BYTEA NOT NULL, PRIMARY KEY (scope, name));
  CREATE TABLE incidents (id TEXT PRIMARY KEY, over_since BIGINT NOT NULL, body TEXT NOT NULL);
  CREATE TABLE alerts (
    place BIGINT PRIMARY KEY, id TEXT NOT NULL UNIQUE, sink TEXT NOT NULL, subject TEXT NOT NULL,
    summary TEXT NOT NULL, envelope TEXT NOT NULL, status TEXT NOT NULL, reason TEXT NOT NULL,
    attempts BIGINT NOT NULL, tried_at BIGINT NOT NULL, not_before BIGINT NOT NULL);
  CREATE INDEX waiting_alerts ON alerts (sink, place) WHERE status = 'waiting';
  CREATE TABLE receipts (sink TEXT NOT NULL, subject TEXT NOT NULL, receipt BYTEA NOT NULL, PRIMARY KEY (sink, subject))
)"},
                                                       {R"(
  ALTER TABLE state RENAME TO state_1;
  CREATE TABLE state (
    scope TEXT NOT NULL, repo TEXT NOT NULL, name BYTEA NOT NULL, value BYTEA NOT NULL,
    CONSTRAINT state_by_repo PRIMARY KEY (scope, repo, name));
  CREATE TABLE rounds (began BIGINT PRIMARY KEY, ended BIGINT NOT NULL);
  CREATE TABLE shares (source TEXT NOT NULL, repo TEXT NOT NULL, report TEXT NOT NULL, PRIMARY KEY (source, repo))
)",
                                                        key_state_by_repo},
                                                       // The same tables with no secret in them: see remove_secrets.
                                                       {""},
                                                       // The same tables, with orders, steps and failing lines.
                                                       {""}});

constexpr int64_t kSchemaVersion = kMigrations.size();
/// Every statement that a reader runs works from this version on.
constexpr int64_t kOldestReadable = 1;

std::unique_ptr<Connection> connect_to_store(const StoreOptions& options) {
  return options.url.empty() ? connect_to_sqlite(options) : connect_to_postgres(options);
}

int64_t known_version(Connection& connection) {
  const int64_t version = connection.schema_version();
  if (version < 0 || version > kSchemaVersion) {
    throw Error("the store {}: it has schema {}, and this flakecast knows up to {}; use a newer flakecast",
                connection.name(), version, kSchemaVersion);
  }
  return version;
}

void migrate(Connection& connection) {
  connection.transaction(Transaction::exclusive, [&] {
    // Another process may have migrated it while this one waited its turn.
    for (const Migration& migration : std::span(kMigrations).subspan(known_version(connection))) {
      for (const std::string_view statement : split(migration.sql, ';')) {
        if (!statement.empty()) connection.execute(statement);
      }
      if (migration.then) migration.then(connection);
    }
    connection.set_schema_version(kSchemaVersion);
  });
}

/// Erasing cannot be part of a transaction. It comes before the version is raised, so that it is repeated after a
/// crash.
void remove_secrets(Connection& connection) {
  connection.transaction(Transaction::exclusive, [&] {
    if (known_version(connection) < kFirstMaskedSchema) mask_stored_secrets(connection);
  });
  if (known_version(connection) < kFirstMaskedSchema) connection.erase_deleted();
}

std::unique_ptr<Connection> open_to_write(const StoreOptions& options) {
  std::unique_ptr<Connection> connection = connect_to_store(options);
  const int64_t version = known_version(*connection);
  connection->prepare_to_write();
  if (version > 0 && version < kFirstMaskedSchema) remove_secrets(*connection);
  if (version < kSchemaVersion) migrate(*connection);
  return connection;
}

}  // namespace

std::unique_ptr<Connection> open_current_schema(const StoreOptions& options) {
  if (options.access == Access::write) return open_to_write(options);
  if (!options.url.empty() || std::filesystem::exists(options.file)) {
    std::unique_ptr<Connection> connection = connect_to_store(options);
    const int64_t version = known_version(*connection);
    if (version >= kOldestReadable) return connection;
    if (version > 0) throw Error("the store {}: it has an older schema; a scan migrates it", connection->name());
  }
  return open_to_write({.access = Access::write});
}

std::string_view repo_of_state(std::string_view name) {
  const std::string_view head = name.substr(0, name.find(' '));
  return head.size() < name.size() && std::ranges::count(head, '/') == 1 ? head : "";
}

}  // namespace flakecast::store
