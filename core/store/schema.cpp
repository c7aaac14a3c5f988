#include "store/schema.hpp"

#include <array>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

namespace flakecast {
namespace {

/// The nth takes a store from version n to n + 1. Once released, a migration never changes: add another.
constexpr auto kMigrations = std::to_array<std::string_view>({R"(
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
)"});

constexpr int64_t kSchemaVersion = kMigrations.size();

int64_t known_version(Connection& connection, const StoreOptions& options) {
  const int64_t version = connection.schema_version();
  if (version < 0 || version > kSchemaVersion) {
    throw Error("the store {}: it has schema {}, and this flakecast knows up to {}; use a newer flakecast",
                options.file.string(), version, kSchemaVersion);
  }
  return version;
}

void migrate(Connection& connection, const StoreOptions& options) {
  connection.transaction([&] {
    // Another process may have migrated it while this one waited its turn.
    for (int64_t version = known_version(connection, options); version < kSchemaVersion; ++version) {
      for (const std::string_view statement : split(kMigrations[version], ';')) connection.execute(statement);
    }
    connection.set_schema_version(kSchemaVersion);
  });
}

std::unique_ptr<Connection> open_to_write(const StoreOptions& options) {
  std::unique_ptr<Connection> connection = connect_to_sqlite(options);
  const int64_t version = known_version(*connection, options);
  connection->prepare_to_write();
  if (version < kSchemaVersion) migrate(*connection, options);
  return connection;
}

}  // namespace

std::unique_ptr<Connection> open_current_schema(const StoreOptions& options) {
  if (options.access == Access::write) return open_to_write(options);
  if (std::filesystem::exists(options.file)) {
    std::unique_ptr<Connection> connection = connect_to_sqlite(options);
    const int64_t version = known_version(*connection, options);
    if (version == kSchemaVersion) return connection;
    if (version > 0) throw Error("the store {}: it has an older schema; a scan migrates it", options.file.string());
  }
  return open_to_write({.file = {}, .access = Access::write});
}

}  // namespace flakecast
