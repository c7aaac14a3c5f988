#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <map>
#include <thread>

#include "store/connection.hpp"

namespace flakecast::store {
namespace {

constexpr int64_t kApplicationId = 0x464c4b43;  // "FLKC"

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  std::string_view bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

class SqliteConnection final : public Connection {
 public:
  explicit SqliteConnection(StoreOptions options) : options_(std::move(options)) {
    // Even a reader opens the file for writing, or SQLite would leave its -wal and -shm files behind.
    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (options_.access == Access::write ? SQLITE_OPEN_CREATE : 0);
    const std::string name = options_.file.empty() ? ":memory:" : std::filesystem::absolute(options_.file);
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(name.c_str(), &opened, flags, nullptr);
    database_.reset(opened);
    check(status);
    const auto on_busy = [](void* self, int tries) -> int { return static_cast<SqliteConnection*>(self)->wait(tries); };
    sqlite3_busy_handler(opened, on_busy, this);
    if (options_.access == Access::read) execute("PRAGMA query_only = ON", {});
  }

  std::string name() const override { return options_.file; }

  int64_t execute(std::string_view sql, Parameters parameters) override {
    query(sql, parameters, [](const Row&) {});
    return sqlite3_changes(database_.get());
  }

  void query(std::string_view sql, Parameters parameters, const std::function<void(const Row&)>& visit) override {
    const Statement running(prepared(sql), sqlite3_reset);
    bind(running.get(), parameters);
    while (check(sqlite3_step(running.get())) == SQLITE_ROW) visit(SqliteRow(running.get()));
  }

  void transaction(Transaction kind, const std::function<void()>& work) override {
    if (kind == Transaction::snapshot && !sqlite3_get_autocommit(database_.get())) {
      work();
      return;
    }
    execute(kind == Transaction::snapshot ? "BEGIN" : "BEGIN IMMEDIATE", {});
    try {
      work();
      execute("COMMIT", {});
    } catch (...) {
      sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);  // fails if SQLite has done so already
      throw;
    }
  }

  int64_t schema_version() override {
    int64_t version = 0;
    query(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version",
        {}, [&](const Row& row) {
          version = row.integer(1);
          const bool empty = row.integer(0) == 0 && version == 0 && row.integer(2) == 0;
          if (!empty && row.integer(0) != kApplicationId) throw failure("it is another program's database");
        });
    return version;
  }

  void set_schema_version(int64_t version) override {
    execute(fmt::format("PRAGMA application_id = {}", kApplicationId), {});
    execute(fmt::format("PRAGMA user_version = {}", version), {});
  }

  void prepare_to_write() override {
    // SQLite does not call the busy handler when two processes change the journal mode at once.
    const auto use_wal = [&] {
      return sqlite3_exec(database_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    };
    waiting_since_ = Clock::now();
    int status = use_wal();
    while (status == SQLITE_BUSY && wait(1)) status = use_wal();
    check(status);
    execute("PRAGMA synchronous = FULL", {});
  }

  void erase_deleted() override {
    execute("VACUUM", {});
    // SQLite does not call the busy handler while another process makes a checkpoint.
    const auto empty_log = [&] {
      return sqlite3_wal_checkpoint_v2(database_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
    };
    waiting_since_ = Clock::now();
    int status = empty_log();
    while (status == SQLITE_BUSY && wait(1)) status = empty_log();
    check(status);
  }

  Lock try_lock(std::string_view name) override {
    // A file of its own: closing any descriptor of the database would drop SQLite's locks on it.
    const std::string file = std::string(sqlite3_db_filename(database_.get(), "main")) + ".lock";
    // Scans use flock, as scripts can. Every other name locks one byte of the file, which is independent of that.
    const bool whole = name == kScanLock;
    const int descriptor = open(file.c_str(), (whole ? O_RDONLY : O_WRONLY) | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) throw failure(fmt::format("{} cannot be opened: {}", file, std::strerror(errno)));
    Lock lock(this, [descriptor](void*) { close(descriptor); });
    struct flock byte{};
    byte.l_type = F_WRLCK;
    byte.l_start = std::stoll(stable_hash(name).substr(0, 15), nullptr, 16);
    byte.l_len = 1;
    if ((whole ? flock(descriptor, LOCK_EX | LOCK_NB) : fcntl(descriptor, F_OFD_SETLK, &byte)) == 0) return lock;
    if (errno != EWOULDBLOCK) throw failure(fmt::format("{} cannot be locked: {}", file, std::strerror(errno)));
    return nullptr;
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  /// Sleeps a moment. False once it is time to give up.
  bool wait(int tries) {
    if (tries == 0) waiting_since_ = Clock::now();
    if (options_.stop && *options_.stop) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return Clock::now() - waiting_since_ < std::chrono::seconds(options_.lock_timeout);
  }

  Error failure(std::string_view cause) const { return Error("the store {}: {}", options_.file.string(), cause); }

  int check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
    if (status == SQLITE_BUSY) throw failure(kept_locked(options_));
    std::string cause = sqlite3_errmsg(database_.get());
    const int system_error = sqlite3_system_errno(database_.get());
    if ((status == SQLITE_IOERR || status == SQLITE_CANTOPEN) && system_error) {
      cause += fmt::format(" ({})", std::strerror(system_error));
    }
    if (status == SQLITE_IOERR || status == SQLITE_FULL) cause += "; check the free space on its disk";
    throw failure(cause);
  }

  sqlite3_stmt* prepared(std::string_view sql) {
    if (const auto known = statements_.find(sql); known != statements_.end()) return known->second.get();
    // To SQLite $1 is a name, numbered by where it first stands; ?1 is a position.
    std::string positional(sql);
    std::ranges::replace(positional, '$', '?');
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_.get(), positional.c_str(), -1, &statement, nullptr));
    statements_.emplace(sql, Statement(statement, sqlite3_finalize));
    return statement;
  }

  void bind(sqlite3_stmt* statement, Parameters parameters) const {
    const auto data = [](std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); };  // null would be NULL
    int position = 0;
    for (const auto& parameter : parameters) {
      ++position;
      if (const auto* number = std::get_if<int64_t>(&parameter)) {
        check(sqlite3_bind_int64(statement, position, *number));
      } else if (const auto* text = std::get_if<std::string_view>(&parameter)) {
        check(sqlite3_bind_text64(statement, position, data(*text), text->size(), SQLITE_STATIC, SQLITE_UTF8));
      } else {
        const std::string_view bytes = std::get<Blob>(parameter).bytes;
        check(sqlite3_bind_blob64(statement, position, data(bytes), bytes.size(), SQLITE_STATIC));
      }
    }
  }

  StoreOptions options_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  std::map<std::string, Statement, std::less<>> statements_;
  Clock::time_point waiting_since_;
};

}  // namespace

std::unique_ptr<Connection> connect_to_sqlite(const StoreOptions& options) {
  return std::make_unique<SqliteConnection>(options);
}

}  // namespace flakecast::store
