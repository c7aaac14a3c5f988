#include "store/store.hpp"

#include <gmock/gmock.h>

#include <flakecast/records_json.hpp>

#include "history_builder.hpp"
#include "model/wire.hpp"
#include "property.hpp"
#include "store/postgres_text.hpp"

namespace flakecast::store {
namespace {

std::string lines_of(const TableBuilder& records) {
  const Table table = records.table();
  RecordEncoder encoder(table);
  std::string lines;
  for (const Record& record : table.records()) lines += encoder.line(record);
  return lines;
}

class SqliteStore : public testing::Test {
 protected:
  SqliteStore() { std::filesystem::create_directory(folder_); }
  ~SqliteStore() override { std::filesystem::remove_all(folder_); }

  Store open() const { return Store({.file = folder_ / "store.db", .access = Access::write}); }

  int64_t add(const std::vector<GivenJob>& jobs) const {
    model::Collector records;
    records.add(table_of(jobs).table());
    Store store = open();
    int64_t written = 0;
    store.transaction([&] { written = store.add_records(records, {}); });
    return written;
  }

  TableBuilder load() const {
    model::Collector records;
    open().load_records({}, records);
    return records.finish();
  }

 private:
  std::filesystem::path folder_ = testing::TempDir() + "flakecast-store-" + std::to_string(getpid());
};

TEST_F(SqliteStore, GivesBackWhatItWasGiven) {
  const std::vector<GivenJob> jobs{{.run = 1, .passing = {"a"}, .failing = {"größe"}, .runner = "r1"},
                                   {.run = 2, .pr = 7, .shard = "2/6"}};
  EXPECT_EQ(add(jobs), 2);
  EXPECT_EQ(lines_of(load()), lines_of(table_of(jobs)));
}

TEST_F(SqliteStore, KeepsStateUnderNamesTooLongForAnIndex) {
  const std::string name = "acme/mill " + std::string(5000, 'x');
  const Store::State state{{name + "a", "1"}, {name + "b", "2"}, {"short", "3"}};
  open().save_state("source", {{name + "a", "0"}});
  open().save_state("source", state);
  EXPECT_EQ(open().load_state("source"), state);
  EXPECT_EQ(open().load_state("source", "acme/mill"), state);
  EXPECT_EQ(open().load_state("source", "acme/other"), (Store::State{{"short", "3"}}));
}

TEST_F(SqliteStore, WritesOnlyWhatChanged) {
  add({{1}, {2, "test", outcome::running}});
  EXPECT_EQ(add({{1}, {2, "test", outcome::fail}}), 1);
  EXPECT_EQ(load().table().record(1).outcome, outcome::fail);
}

TEST_F(SqliteStore, KeepsNothingOfAFailedTransaction) {
  Store store = open();
  const auto work = [&] {
    store.save_state("source", {{"cursor", "7"}});
    throw Error("the source failed");
  };
  EXPECT_THROW(store.transaction(work), Error);
  EXPECT_THAT(store.load_state("source"), testing::IsEmpty());
}

TEST_F(SqliteStore, ForgetsOnlyOldRecords) {
  add({{1}, {50}});
  Store store = open();
  const Time cut = table_of({{25}}).table().record(0).finished_at;
  store.transaction([&] { store.forget_before(cut); });
  EXPECT_EQ(lines_of(load()), lines_of(table_of({{50}})));
}

TEST_F(SqliteStore, KeepsAnIncidentWhole) {
  const model::Incident incident{.id = "abc",
                                 .latest = {.kind = "bad_runner", .reds = {1, UINT64_MAX}, .role = Role::machine_fault},
                                 .told = {"slack"}};
  open().save_incident(incident);
  EXPECT_EQ(open().load_incidents(), std::vector{incident});
}

TEST_F(SqliteStore, HandsOutASinksAlertsInOrder) {
  Store store = open();
  for (const char* id : {"first", "second"}) store.queue_alert({.id = id, .sink = "slack"});
  ASSERT_EQ(store.next_alert("slack")->id, "first");
  store.update_alert(*store.next_alert("slack"), Store::AlertStatus::sent, "");
  EXPECT_EQ(store.next_alert("slack")->id, "second");
  EXPECT_FALSE(store.next_alert("email"));
}

TEST(Wire, ReadsBackNumbersAndTexts) {
  EXPECT_PROPERTY([](uint64_t number, const std::string& text) {
    model::WireWriter out;
    out.number(number);
    out.text(text);
    const std::string bytes = out.take();
    model::WireReader in(bytes);
    RC_ASSERT(in.number() == number && in.text() == text && in.at_end());
  });
}

TEST(Wire, RefusesARowThatIsCutShort) {
  model::WireWriter out;
  out.text("a message");
  const std::string bytes = out.take().substr(0, 5);
  EXPECT_THROW(model::WireReader(bytes).text(), Error);
}

TEST(PostgresText, KeepsZeroBytes) {
  const std::string name("a\0b\1é", 6);
  EXPECT_EQ(to_postgres_text(name).find('\0'), std::string::npos);
  EXPECT_EQ(from_postgres_text(to_postgres_text(name)), name);
}

}  // namespace
}  // namespace flakecast::store
