// All that differs between databases. The rest of the store speaks portable SQL through this.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <variant>

namespace flakecast {

struct Blob {
  std::string_view bytes;
};

/// The values of $1, $2 and so on.
using Parameters = std::initializer_list<std::variant<int64_t, std::string_view, Blob>>;

/// One row of a result. It and its bytes are valid until the visitor returns.
class Row {
 public:
  virtual int64_t integer(int column) const = 0;
  /// Of a text or a blob.
  virtual std::string_view bytes(int column) const = 0;

 protected:
  ~Row() = default;
};

/// For one thread at a time. Every call throws Error, naming the store and the cause, if it fails.
class Connection {
 public:
  virtual ~Connection() = default;

  /// Returns the number of rows that it changed.
  virtual int64_t execute(std::string_view sql, Parameters parameters = {}) = 0;
  /// `visit` may run other statements, but not this one.
  virtual void query(std::string_view sql, Parameters parameters, const std::function<void(const Row&)>& visit) = 0;
  /// Commits all that `work` does, or nothing if it throws. Writers take turns. Transactions do not nest.
  virtual void transaction(const std::function<void()>& work) = 0;

  /// 0 for an empty database. Throws Error if it belongs to another program.
  virtual int64_t schema_version() = 0;
  virtual void set_schema_version(int64_t version) = 0;
  /// Makes the lasting settings that writing needs. Until this is called, the database is untouched.
  virtual void prepare_to_write() = 0;

  /// Waits until no other process scans this store. The lock ends with the result, or with the process.
  virtual std::shared_ptr<void> lock_scans() = 0;
};

enum class Access { read, write };

struct StoreOptions {
  std::filesystem::path file;
  Access access = Access::read;
  int64_t lock_timeout = 0;                 ///< seconds to wait for another process
  const std::atomic<bool>* stop = nullptr;  ///< ends such a wait
};

/// An empty `file` is a database in memory.
std::unique_ptr<Connection> connect_to_sqlite(const StoreOptions& options);

}  // namespace flakecast
