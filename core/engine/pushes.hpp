// Records and reports that come over the network.
#pragma once

#include <flakecast/error.hpp>

#include "engine/engine.hpp"

namespace flakecast {

/// The fault is the sender's.
class BadPush : public Error {
 public:
  using Error::Error;
};

/// The inputs as `Monitor::ingest` would store them, for a server to store instead.
TableBuilder read_for_push(Engine& engine, const fc_table& identity);

/// Only the sources that do nothing but parse see the body, and it is not unpacked.
/// `identity` has one record, for a report that names no job. Throws BadPush unless all of the body can be read.
TableBuilder read_pushed(const Engine& engine, std::string_view body, const Table& identity);

/// The job that `identity` names keeps the time at which it was first stored, as with `ingest`.
Ingested store_pushed(Engine& engine, const Table& records, const Table& identity);

/// The table with the same `finished_at` in each record that `is_meant` picks.
TableBuilder retimed(const Table& table, Time finished_at, const std::function<bool(const Record&)>& is_meant);

}  // namespace flakecast
