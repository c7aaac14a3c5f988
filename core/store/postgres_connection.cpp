#include <libpq-fe.h>
#include <poll.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <condition_variable>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <forward_list>
#include <limits>
#include <map>
#include <thread>
#include <vector>

#include "model/secrets.hpp"
#include "store/connection.hpp"
#include "store/postgres_address.hpp"
#include "store/postgres_text.hpp"

namespace flakecast::store {
namespace {

// The built-in types' numbers are a part of the protocol.
constexpr Oid kByteaType = 17;
constexpr Oid kBigintType = 20;
constexpr Oid kTextType = 25;
constexpr int kBinaryFormat = 1;

/// The server ends a writer's connection, and so its locks, after this long without a word from it.
constexpr std::chrono::milliseconds kLongestSilence(30'000);

class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  int64_t integer(int column) const override {
    const std::string_view bytes = raw(column);
    if (bytes.empty()) return 0;
    if (PQftype(result_, column) != kBigintType) throw Error("the store returned a number that is no BIGINT");
    return boost::endian::load_big_s64(reinterpret_cast<const unsigned char*>(bytes.data()));
  }

  std::string_view bytes(int column) const override {
    if (PQftype(result_, column) == kByteaType) return raw(column);
    return texts_.emplace_front(from_postgres_text(raw(column)));
  }

 private:
  std::string_view raw(int column) const {
    return {PQgetvalue(result_, row_, column), static_cast<size_t>(PQgetlength(result_, row_, column))};
  }

  const PGresult* result_;
  int row_;
  mutable std::forward_list<std::string> texts_;
};

/// Parameters in the protocol's binary form.
struct BoundParameters {
  explicit BoundParameters(Parameters parameters) : formats(parameters.size(), kBinaryFormat) {
    for (const Parameter& parameter : parameters) {
      if (const auto* number = std::get_if<int64_t>(&parameter)) {
        std::string& bytes = owned.emplace_front(sizeof *number, '\0');
        boost::endian::store_big_s64(reinterpret_cast<unsigned char*>(bytes.data()), *number);
        add(kBigintType, bytes);
      } else if (const auto* text = std::get_if<std::string_view>(&parameter)) {
        add(kTextType, owned.emplace_front(to_postgres_text(*text)));
      } else {
        add(kByteaType, std::get<Blob>(parameter).bytes);
      }
    }
  }

  void add(Oid type, std::string_view bytes) {
    types.push_back(type);
    values.push_back(bytes.empty() ? "" : bytes.data());  // null would be NULL
    lengths.push_back(bytes.size());
  }

  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
  std::forward_list<std::string> owned;
};

class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(StoreOptions options)
      : options_(std::move(options)), name_(printable_address(options_.url)) {
    connect();
    const std::string_view encoding = PQparameterStatus(server_.get(), "server_encoding");
    if (encoding != "UTF8" && encoding != "SQL_ASCII") {
      throw failure(fmt::format("its encoding is {}, and must be UTF8", encoding));
    }
    // The keepalives free the locks of a worker whose machine has vanished.
    command(fmt::format(
        "SET lock_timeout = {}; SET default_transaction_read_only = {}; SET idle_in_transaction_session_timeout = 0; "
        "SET default_transaction_isolation = 'read committed'; SET tcp_user_timeout = 60000; "
        "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3",
        std::clamp<int64_t>(options_.lock_timeout * 1000, 1, std::numeric_limits<int>::max()),
        options_.access == Access::read));
    if (options_.access == Access::write) start_heartbeat();
  }

  std::string name() const override { return name_; }

  int64_t execute(std::string_view sql, Parameters parameters) override {
    return std::strtoll(PQcmdTuples(run(sql, parameters).get()), nullptr, 10);
  }

  void query(std::string_view sql, Parameters parameters, const std::function<void(const Row&)>& visit) override {
    const Answer answer = run(sql, parameters);
    for (int row = 0; row < PQntuples(answer.get()); ++row) visit(PostgresRow(answer.get(), row));
  }

  void transaction(Transaction kind, const std::function<void()>& work) override {
    if (kind == Transaction::snapshot && is_in_transaction()) {
      work();
      return;
    }
    command(kind == Transaction::snapshot ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" : "BEGIN");
    try {
      if (kind == Transaction::exclusive) execute(lock_call("pg_advisory_xact_lock"), {"writers"});
      work();
      // Otherwise `work` has swallowed a failure, and COMMIT would roll back and call that a success.
      if (!is_in_transaction()) throw failure("its transaction was cut short");
      command("COMMIT");
    } catch (...) {
      or_disconnect([&] { command("ROLLBACK"); });
      throw;
    }
  }

  int64_t schema_version() override {
    bool empty = true;
    bool ours = false;
    query("SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()", {}, [&](const Row& row) {
      empty = false;
      ours |= row.bytes(0) == "flakecast_schema";
    });
    if (empty) return 0;
    if (!ours) throw failure("it is another program's database; give flakecast a database or a schema of its own");
    return number("SELECT version FROM flakecast_schema", {});
  }

  void set_schema_version(int64_t version) override {
    command("CREATE TABLE IF NOT EXISTS flakecast_schema (version BIGINT NOT NULL); DELETE FROM flakecast_schema");
    execute("INSERT INTO flakecast_schema VALUES ($1)", {version});
  }

  void prepare_to_write() override {}

  void erase_deleted() override {
    // ANALYZE replaces the samples of values that the planner keeps.
    command("VACUUM (FULL, ANALYZE) records, rosters, tests, incidents, alerts, state");
  }

  Lock try_lock(std::string_view name) override {
    if (!number(lock_call("pg_try_advisory_lock") + "::int::bigint", {name})) return nullptr;
    return {this, [this, name = std::string(name)](void*) {
              or_disconnect([&] { execute(lock_call("pg_advisory_unlock"), {name}); });
            }};
  }

 private:
  using Answer = std::unique_ptr<PGresult, void (*)(PGresult*)>;

  /// Advisory locks belong to the database, and each of its schemas may be a store.
  static std::string lock_call(std::string_view function) {
    return fmt::format("SELECT {}(hashtextextended(concat('flakecast ', current_schema(), ' ', $1), 0))", function);
  }

  void connect() {
    // The URL overrides what stands before it.
    const std::array keys{
        "fallback_application_name", "connect_timeout", "keepalives_idle", "keepalives_interval",
        "tcp_user_timeout",          "dbname",          "client_encoding", static_cast<const char*>(nullptr)};
    const std::array values{"flakecast", "10", "30", "10", "60000", options_.url.c_str(), "UTF8"};
    server_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
    if (PQstatus(server_.get()) != CONNECTION_OK) throw failure(PQerrorMessage(server_.get()));
    const auto log = [](void*, const char* notice) { spdlog::debug("PostgreSQL: {}", printable(trim(notice))); };
    PQsetNoticeProcessor(server_.get(), log, nullptr);
  }

  /// A process that is frozen sends none, and so holds up no other for long.
  void start_heartbeat() {
    constexpr int kFirstWithIdleSessionTimeout = 140'000;
    // The second is for one that freezes while it is being sent rows.
    command(fmt::format("SET idle_in_transaction_session_timeout = {0}; SET tcp_user_timeout = {0}",
                        kLongestSilence.count()));
    if (PQserverVersion(server_.get()) >= kFirstWithIdleSessionTimeout)
      command(fmt::format("SET idle_session_timeout = {}", kLongestSilence.count()));
    heartbeat_ = std::jthread([this](const std::stop_token& stop) {
      std::condition_variable_any never;
      std::unique_lock lock(mutex_);
      while (!never.wait_for(lock, stop, kLongestSilence / 10, [&] { return stop.stop_requested(); })) send_heartbeat();
    });
  }

  /// It waits for no answer, so that a server that hangs cannot keep the thread from ending.
  void send_heartbeat() {
    while (awaits_heartbeat_ && PQconsumeInput(server_.get()) && !PQisBusy(server_.get()))
      awaits_heartbeat_ = Answer(PQgetResult(server_.get()), PQclear) != nullptr;
    if (!awaits_heartbeat_) awaits_heartbeat_ = PQsendQuery(server_.get(), "");
  }

  /// Hold it while using `server_`.
  std::unique_lock<std::mutex> take_turn() {
    std::unique_lock lock(mutex_);
    if (std::exchange(awaits_heartbeat_, false) && server_) await(true);
    return lock;
  }

  bool is_in_transaction() {
    const auto turn = take_turn();
    return PQtransactionStatus(server_.get()) == PQTRANS_INTRANS;
  }

  /// For releasing things: if `release` fails, the server releases everything as the connection ends.
  void or_disconnect(const std::function<void()>& release) noexcept try { release(); } catch (const std::exception&) {
    const std::scoped_lock lock(mutex_);
    server_.reset();
  }

  int64_t number(std::string_view sql, Parameters parameters) {
    int64_t value = 0;
    query(sql, parameters, [&](const Row& row) { value = row.integer(0); });
    return value;
  }

  /// One or more statements with no parameters.
  void command(const std::string& sql) {
    const auto turn = take_turn();
    await(PQsendQuery(server_.get(), sql.c_str()));
  }

  Answer run(std::string_view sql, Parameters parameters) {
    const BoundParameters bound(parameters);
    const auto turn = take_turn();
    auto statement = statements_.find(sql);
    if (statement == statements_.end()) {
      const std::string name = fmt::format("s{}", statements_.size());
      await(
          PQsendPrepare(server_.get(), name.c_str(), std::string(sql).c_str(), parameters.size(), bound.types.data()));
      statement = statements_.emplace(sql, name).first;
    }
    return await(PQsendQueryPrepared(server_.get(), statement->second.c_str(), parameters.size(), bound.values.data(),
                                     bound.lengths.data(), bound.formats.data(), kBinaryFormat));
  }

  /// The last result of what was sent.
  Answer await(bool sent) {
    if (!sent) throw failure(server_ ? PQerrorMessage(server_.get()) : "the connection to it was lost");
    Answer last(nullptr, PQclear);
    for (;;) {
      wait_for_server();
      Answer next(PQgetResult(server_.get()), PQclear);
      if (!next) break;
      if (!last || PQresultStatus(last.get()) != PGRES_FATAL_ERROR) last = std::move(next);
    }
    const ExecStatusType status = PQresultStatus(last.get());
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_EMPTY_QUERY) return last;
    const char* code = PQresultErrorField(last.get(), PG_DIAG_SQLSTATE);
    if (code && code == std::string_view("55P03")) throw failure(kept_locked(options_));
    const char* message = PQresultErrorField(last.get(), PG_DIAG_MESSAGE_PRIMARY);
    throw failure(message ? message : PQerrorMessage(server_.get()));
  }

  /// Once the process is stopping, a statement gets two more seconds: enough to save what is in hand.
  void wait_for_server() {
    for (int patience = 20; PQisBusy(server_.get());) {
      pollfd socket{PQsocket(server_.get()), POLLIN, 0};
      const bool quiet = poll(&socket, 1, 100) == 0;
      if (!PQconsumeInput(server_.get())) return;  // the next result tells why
      if (quiet && options_.stop && *options_.stop && --patience == 0) {
        server_.reset();
        throw failure("the wait for it was stopped");
      }
    }
  }

  /// Of libpq's messages only the first line is kept: the rest is general advice.
  Error failure(std::string_view cause) const {
    return Error("the store {}: {}", name_, model::redact(cause.substr(0, cause.find('\n'))));
  }

  StoreOptions options_;
  std::string name_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> server_{nullptr, PQfinish};
  std::map<std::string, std::string, std::less<>> statements_;  ///< their names, by their SQL
  std::mutex mutex_;
  bool awaits_heartbeat_ = false;  ///< the answer to it
  std::jthread heartbeat_;
};

}  // namespace

std::unique_ptr<Connection> connect_to_postgres(const StoreOptions& options) {
  return std::make_unique<PostgresConnection>(options);
}

}  // namespace flakecast::store
