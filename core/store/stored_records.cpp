// The records table.
#include <limits>

#include "model/limited_table.hpp"
#include "model/masked_table.hpp"
#include "model/parallel_work.hpp"
#include "store/record_body.hpp"
#include "store/rosters.hpp"
#include "store/store.hpp"
#include "store/stored_secrets.hpp"

namespace flakecast::store {
namespace {

/// It owns its texts, or is a view of those of a row.
template <class Text>
struct KeyColumns {
  Text repo, run_id;
  int64_t attempt;
  Text job, job_id;

  auto operator<=>(const KeyColumns&) const = default;
};

template <class Text>
struct OtherColumns {
  Time happened_at;
  int64_t roster;
  Text body;

  bool operator==(const OtherColumns&) const = default;
};

using RecordKey = KeyColumns<std::string>;
using RecordRow = OtherColumns<std::string>;
using RecordRows = std::map<RecordKey, RecordRow>;

constexpr std::string_view kSelectRecords =
    "SELECT repo, run_id, attempt, job, job_id, happened_at, roster, body FROM records WHERE ";

template <class Text = std::string>
KeyColumns<Text> key_in(const Row& row) {
  return {Text(row.bytes(0)), Text(row.bytes(1)), row.integer(2), Text(row.bytes(3)), Text(row.bytes(4))};
}

template <class Text = std::string>
OtherColumns<Text> rest_in(const Row& row) {
  return {row.integer(5), row.integer(6), Text(row.bytes(7))};
}

class RecordDecoder {
 public:
  explicit RecordDecoder(Connection& connection) : rosters_(connection, records_) {}

  template <class Text>
  void add(const KeyColumns<Text>& key, const OtherColumns<Text>& row) {
    const RosterReader::Roster& roster = rosters_.load(row.roster);
    Record record{};
    record.repo = records_.name(key.repo);
    record.run_id = records_.name(key.run_id);
    record.attempt = key.attempt;
    record.job = records_.name(key.job);
    record.job_id = records_.name(key.job_id);
    record.roster = roster.index;
    record.order = roster.order;
    decode_record_body(row.body, record, roster.tests, records_);
  }

  Table table() const { return records_.table(); }
  size_t size() const { return records_.size(); }

 private:
  TableBuilder records_;
  RosterReader rosters_;
};

/// Stores the rosters that the rows refer to.
RecordRows encode_records(Connection& connection, const TableBuilder& records) {
  const Table table = records.table();
  const auto text = [&](Name name) { return std::string(table.text(name)); };
  RosterWriter rosters(connection, table);
  RecordRows rows;
  for (const Record& r : table.records()) {
    rows.emplace(RecordKey{text(r.repo), text(r.run_id), r.attempt, text(r.job), text(r.job_id)},
                 RecordRow{time_of(r), rosters.store(r), encode_record_body(table, r)});
  }
  return rows;
}

/// Whatever their `job_id`, since one copy may lack it.
RecordRows stored_with_same_name(Connection& connection, const RecordRows& rows) {
  const std::string sql = std::string(kSelectRecords) + "repo = $1 AND run_id = $2 AND attempt = $3 AND job = $4";
  RecordRows stored;
  for (const auto& [key, unused] : rows) {
    connection.query(sql, {key.repo, key.run_id, key.attempt, key.job},
                     [&](const Row& row) { stored.emplace(key_in(row), rest_in(row)); });
  }
  return stored;
}

bool holds_row(const RecordRows& rows, const RecordKey& key, const RecordRow& row) {
  const auto found = rows.find(key);
  return found != rows.end() && found->second == row;
}

void delete_record(Connection& connection, const RecordKey& key) {
  connection.execute(
      "DELETE FROM records WHERE repo = $1 AND run_id = $2 AND attempt = $3 AND job = $4 AND job_id = $5",
      {key.repo, key.run_id, key.attempt, key.job, key.job_id});
}

/// `rows` are those of `records`.
int64_t merge_into_store(Connection& connection, model::Collector& records, RecordRows rows, model::Window window) {
  const RecordRows stored = stored_with_same_name(connection, rows);

  RecordDecoder differing(connection);
  for (const auto& [key, row] : stored) {
    if (!holds_row(rows, key, row)) differing.add(key, row);
  }
  if (differing.size() > 0) {
    records.add(differing.table());
    rows = encode_records(connection, records.finish(window));
  }

  for (const auto& [key, row] : stored) {
    if (!rows.contains(key)) delete_record(connection, key);
  }
  int64_t written = 0;
  for (const auto& [key, row] : rows) {
    if (holds_row(stored, key, row)) continue;
    written += connection.execute(
        "INSERT INTO records VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (repo, run_id, attempt, job, job_id) "
        "DO UPDATE SET happened_at = excluded.happened_at, roster = excluded.roster, body = excluded.body",
        {key.repo, key.run_id, key.attempt, key.job, key.job_id, row.happened_at, row.roster, Blob{row.body}});
  }
  return written;
}

RecordRows rows_with_secrets(Connection& connection) {
  std::vector<std::pair<RecordKey, RecordRow>> rows;
  RecordDecoder decoder(connection);
  connection.query(std::string(kSelectRecords) + "1 = 1", {}, [&](const Row& row) {
    const auto& [key, rest] = rows.emplace_back(key_in(row), rest_in(row));
    decoder.add(key, rest);
  });
  const model::MaskedTable masked(decoder.table());
  const std::unordered_set<int64_t> rosters = rosters_with_secrets(connection);
  RecordRows found;
  for (RecordId id = 0; id < rows.size(); ++id) {
    if (rosters.contains(rows[id].second.roster) || masked.has_changed(id)) found.insert(std::move(rows[id]));
  }
  return found;
}

}  // namespace

int64_t Store::add_records(model::Collector& records, model::Window window) {
  model::Collector cut;
  bool is_cut = false;
  RecordRows rows;
  {
    const TableBuilder whole = records.finish(window);
    const model::LimitedTable limited(whole.table());
    is_cut = limited.is_cut();
    if (is_cut) cut.add(limited.table());
    rows = is_cut ? encode_records(*connection_, cut.finish(window)) : encode_records(*connection_, whole);
  }
  const int64_t written = merge_into_store(*connection_, is_cut ? cut : records, std::move(rows), window);
  if (written) increment(Counter::writes);
  return written;
}

void mask_stored_records(Connection& connection) {
  RecordDecoder decoder(connection);
  for (const auto& [key, row] : rows_with_secrets(connection)) {
    decoder.add(key, row);
    delete_record(connection, key);
  }
  model::Collector records;
  records.add(decoder.table());
  merge_into_store(connection, records, encode_records(connection, records.finish()), {});
  forget_unused_rosters(connection);
}

void Store::load_records(model::Window window, model::Collector& into, const model::Texts& repos) {
  constexpr size_t kRecordsInBatch = 50'000;
  auto batch = std::make_unique<RecordDecoder>(*connection_);
  std::future<void> adding;  // the batch before, while this one is read
  const auto add = [&](const Row& row) {
    batch->add(key_in<std::string_view>(row), rest_in<std::string_view>(row));
    if (batch->size() < kRecordsInBatch) return;
    if (adding.valid()) adding.get();
    adding = model::start_in_background([&into, full = std::move(batch)] { into.add(full->table()); });
    batch = std::make_unique<RecordDecoder>(*connection_);
  };
  const std::string sql = std::string(kSelectRecords) + "(happened_at BETWEEN $1 AND $2 OR happened_at = 0)";
  const Time until = window.until ? window.until : std::numeric_limits<Time>::max();
  snapshot([&] {
    if (repos.empty()) connection_->query(sql, {window.since, until}, add);
    for (const std::string& repo : repos) connection_->query(sql + " AND repo = $3", {window.since, until, repo}, add);
  });
  if (adding.valid()) adding.get();
  into.add(batch->table());
}

TableBuilder Store::copy_of(const Table& names, const Record& record) {
  const auto text = [&](Name name) { return std::string(names.text(name)); };
  const RecordKey wanted{text(record.repo), text(record.run_id), record.attempt, text(record.job), text(record.job_id)};
  RecordDecoder copies(*connection_);
  for (const auto& [key, row] : stored_with_same_name(*connection_, {{wanted, {}}})) {
    if (key.job_id == wanted.job_id || key.job_id.empty() || wanted.job_id.empty()) copies.add(key, row);
  }
  model::Collector merged;
  merged.add(copies.table());
  return merged.finish();
}

Time Store::finish_of(const Table& names, const Record& record) {
  const TableBuilder copies = copy_of(names, record);
  const Table table = copies.table();
  Time finish = 0;
  for (const Record& copy : table.records()) finish = std::max(finish, copy.finished_at);
  return finish;
}

int64_t Store::count_records_before(Time time) {
  int64_t count = 0;
  connection_->query("SELECT count(*) FROM records WHERE happened_at > 0 AND happened_at < $1", {time},
                     [&](const Row& row) { count = row.integer(0); });
  return count;
}

int64_t Store::count_records_after(Time time) {
  int64_t count = 0;
  connection_->query("SELECT count(*) FROM records WHERE happened_at > $1", {time},
                     [&](const Row& row) { count = row.integer(0); });
  return count;
}

Time Store::newest_record_until(Time time) {
  Time newest = 0;
  connection_->query("SELECT coalesce(max(happened_at), 0) FROM records WHERE happened_at <= $1", {time},
                     [&](const Row& row) { newest = row.integer(0); });
  return newest;
}

}  // namespace flakecast::store
