#include "store/rosters.hpp"

#include <openssl/sha.h>

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "model/masked_names.hpp"
#include "model/wire.hpp"

namespace flakecast::store {
namespace {

/// The first 8 bytes of the SHA-256.
int64_t content_id(std::string_view body) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(body.data()), body.size(), digest.data());
  return std::accumulate(digest.begin(), digest.begin() + sizeof(int64_t), uint64_t{0},
                         [](uint64_t id, unsigned char byte) { return id << 8 | byte; });
}

std::vector<int64_t> tests_in_roster(std::string_view body) {
  model::WireReader in(body);
  std::vector<int64_t> tests(in.count());
  for (int64_t& test : tests) test = in.id();
  return tests;
}

/// The roster that an order refers to; 0 for the body of a roster.
int64_t roster_of_order(std::string_view body) {
  model::WireReader in(body);
  return in.number() == 0 ? in.id() : 0;
}

}  // namespace

std::string RosterWriter::test_body(TestId test) const {
  const Test& named = table_.tests()[test];
  model::WireWriter out;
  for (const Name name : {named.name, named.variant, named.file}) out.text(table_.text(name));
  return out.take();
}

int64_t RosterWriter::store(const Record& record) {
  const int64_t roster = store_roster(record);
  if (!record.order || table_.roster(record).size() < 2) return roster;
  const auto [known, is_new] = order_ids_.try_emplace(record.order);
  if (!is_new) return known->second;
  const Array<TestId> listed = table_.roster(record);
  model::WireWriter out;
  out.number(0);
  out.id(roster);
  for (const TestId test : table_.run_order(record))
    out.number(std::ranges::lower_bound(listed, test) - listed.begin());
  const std::string body = out.take();
  known->second = content_id(body);
  connection_.execute("INSERT INTO rosters VALUES ($1, $2) ON CONFLICT DO NOTHING", {known->second, Blob{body}});
  return known->second;
}

int64_t RosterWriter::store_roster(const Record& record) {
  if (const auto known = roster_ids_.find(record.roster); known != roster_ids_.end()) return known->second;
  const Array<TestId> tests = table_.roster(record);
  std::vector<TestId> unseen;
  model::WireWriter out;
  out.number(tests.size());
  for (const TestId test : tests) {
    if (!test_ids_.contains(test)) test_ids_[unseen.emplace_back(test)] = content_id(test_body(test));
    out.id(test_ids_[test]);
  }
  const std::string body = out.take();
  const int64_t id = content_id(body);
  if (connection_.execute("INSERT INTO rosters VALUES ($1, $2) ON CONFLICT DO NOTHING", {id, Blob{body}})) {
    for (const TestId test : unseen) {
      connection_.execute("INSERT INTO tests VALUES ($1, $2) ON CONFLICT DO NOTHING",
                          {test_ids_[test], Blob{test_body(test)}});
    }
  }
  return roster_ids_[record.roster] = id;
}

const RosterReader::Roster& RosterReader::load(int64_t id) {
  if (const auto known = rosters_.find(id); known != rosters_.end()) return known->second;
  std::string body;
  connection_.query("SELECT body FROM rosters WHERE id = $1", {id}, [&](const Row& row) { body = row.bytes(0); });
  if (body.empty()) throw model::damaged_store("a roster is missing");
  const Roster roster = decode(body);
  return rosters_[id] = roster;
}

RosterReader::Roster RosterReader::decode(std::string_view body) {
  model::WireReader in(body);
  if (in.number() != 0) {
    std::vector<TestId>& tests = lists_.emplace_back();
    for (const int64_t test : tests_in_roster(body)) tests.push_back(load_test(test));
    return {.index = into_.roster(tests), .tests = tests};
  }
  Roster roster = load(in.id());
  std::vector<TestId> order(roster.tests.size());
  for (TestId& test : order) test = roster.tests[in.below(order.size())];
  roster.order = into_.order(order);
  return roster;
}

TestId RosterReader::load_test(int64_t id) {
  if (const auto known = tests_.find(id); known != tests_.end()) return known->second;
  TestId test = kNone;
  connection_.query("SELECT body FROM tests WHERE id = $1", {id}, [&](const Row& row) {
    model::WireReader in(row.bytes(0));
    const auto [name, variant, file] = std::array{in.text(), in.text(), in.text()};
    test = into_.test(name, variant, file);
  });
  if (test == kNone) throw model::damaged_store("a test is missing");
  return tests_[id] = test;
}

std::unordered_set<int64_t> rosters_with_secrets(Connection& connection) {
  std::unordered_set<int64_t> tests;
  connection.query("SELECT id, body FROM tests", {}, [&](const Row& row) {
    model::WireReader in(row.bytes(1));
    for (const std::string_view text : {in.text(), in.text(), in.text()}) {
      if (model::mask_name(text) != text) tests.insert(row.integer(0));
    }
  });
  std::unordered_set<int64_t> rosters;
  connection.query("SELECT id, body FROM rosters", {}, [&](const Row& row) {
    if (std::ranges::any_of(tests_in_roster(row.bytes(1)), [&](int64_t test) { return tests.contains(test); }))
      rosters.insert(row.integer(0));
  });
  return rosters;
}

void forget_unused_rosters(Connection& connection) {
  std::unordered_set<int64_t> unlisted;
  connection.query("SELECT id FROM rosters WHERE id NOT IN (SELECT roster FROM records)", {},
                   [&](const Row& row) { unlisted.insert(row.integer(0)); });
  if (unlisted.empty()) return;
  connection.query("SELECT body FROM rosters WHERE id IN (SELECT roster FROM records)", {},
                   [&](const Row& row) { unlisted.erase(roster_of_order(row.bytes(0))); });
  if (unlisted.empty()) return;
  for (const int64_t id : unlisted) connection.execute("DELETE FROM rosters WHERE id = $1", {id});
  std::unordered_set<int64_t> unused;
  connection.query("SELECT id FROM tests", {}, [&](const Row& row) { unused.insert(row.integer(0)); });
  connection.query("SELECT body FROM rosters", {}, [&](const Row& row) {
    for (const int64_t test : tests_in_roster(row.bytes(0))) unused.erase(test);
  });
  for (const int64_t test : unused) connection.execute("DELETE FROM tests WHERE id = $1", {test});
}

}  // namespace flakecast::store
