#include <tsl/robin_map.h>

#include <algorithm>
#include <cstring>
#include <flakecast/table_builder.hpp>
#include <memory_resource>
#include <unordered_map>

namespace flakecast {
namespace {

template <class T>
std::string_view bytes_of(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

template <class T>
fc_range append(std::vector<T>& column, std::span<const T> items) {
  const fc_range range{static_cast<uint32_t>(column.size()), static_cast<uint32_t>(items.size())};
  column.insert(column.end(), items.begin(), items.end());
  return range;
}

/// Lists of `T`, each stored once. List 0 is empty.
template <class T>
struct ListPool {
  std::vector<T> items;
  std::vector<fc_range> lists{{}};
  std::unordered_multimap<size_t, uint32_t> by_hash;

  uint32_t intern(std::span<const T> list) {
    if (list.empty()) return 0;
    const size_t hash = std::hash<std::string_view>{}(bytes_of(list));
    for (auto [it, end] = by_hash.equal_range(hash); it != end; ++it) {
      const fc_range known = lists[it->second];
      if (bytes_of(std::span<const T>(items).subspan(known.first, known.count)) == bytes_of(list)) return it->second;
    }
    lists.push_back(append(items, list));
    return by_hash.emplace(hash, lists.size() - 1)->second;
  }
};

bool is_plain_pass(const Result& result) { return result.outcome == outcome::pass && !result.message; }

}  // namespace

struct TableBuilder::Storage {
  std::pmr::monotonic_buffer_resource arena;
  std::vector<fc_str> names{{"", 0}};
  tsl::robin_map<std::string_view, Name, std::hash<std::string_view>, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, Name>>, /*StoreHash=*/true>
      name_ids;
  ListPool<Label> labels;
  ListPool<TestId> rosters;
  ListPool<TestId> orders;
  std::vector<JobStep> steps;
  std::vector<Test> tests;
  std::pmr::unordered_map<uint64_t, TestId> test_ids{&arena};
  std::vector<Result> results;
  std::vector<float> durations;
  std::vector<Record> records;

  // The test that last followed each test: a guess that spares hashing the name.
  std::vector<TestId> follower;
  TestId previous_test = kNone;

  // Scratch space of `add`.
  struct Tally {
    uint32_t position = 0;
    uint32_t tries = 0;
  };
  std::vector<Tally> tallies;
  std::vector<TestId> roster;
  std::vector<Result> eventful;
  std::vector<float> times;
};

TableBuilder::TableBuilder() : storage_(std::make_unique<Storage>()) {}
TableBuilder::TableBuilder(TableBuilder&&) noexcept = default;
TableBuilder& TableBuilder::operator=(TableBuilder&&) noexcept = default;
TableBuilder::~TableBuilder() = default;

Name TableBuilder::name(std::string_view text) {
  if (text.empty()) return 0;
  Storage& s = *storage_;
  if (const auto found = s.name_ids.find(text); found != s.name_ids.end()) return found->second;
  auto* copy = static_cast<char*>(s.arena.allocate(text.size(), 1));
  std::ranges::copy(text, copy);
  s.names.push_back({copy, text.size()});
  return s.name_ids.emplace(from_abi(s.names.back()), s.names.size() - 1).first->second;
}

std::string_view TableBuilder::text(Name name) const { return from_abi(storage_->names[name]); }

uint32_t TableBuilder::labels(std::vector<Label> labels) {
  std::erase_if(labels, [](const Label& label) { return !label.key || !label.value; });
  std::ranges::stable_sort(labels, {}, &Label::key);
  labels.erase(std::ranges::unique(labels, {}, &Label::key).begin(), labels.end());
  return storage_->labels.intern(labels);
}

TestId TableBuilder::test(std::string_view name, std::string_view variant, std::string_view file) {
  Storage& s = *storage_;
  TestId id = s.previous_test == kNone ? kNone : s.follower[s.previous_test];
  if (id == kNone || text(s.tests[id].name) != name || text(s.tests[id].variant) != variant) {
    const Test named{this->name(name), this->name(variant), 0};
    const auto [found, added] = s.test_ids.try_emplace(uint64_t{named.name} << 32 | named.variant, s.tests.size());
    if (added) {
      s.tests.push_back(named);
      s.follower.push_back(kNone);
    }
    id = found->second;
    if (s.previous_test != kNone) s.follower[s.previous_test] = id;
  }
  // Of two files the lesser stays, so that the order of reading does not matter.
  if (!file.empty() && (!s.tests[id].file || file < text(s.tests[id].file))) s.tests[id].file = this->name(file);
  return s.previous_test = id;
}

void TableBuilder::add(Record record, std::span<const Result> results) {
  Storage& s = *storage_;
  s.tallies.resize(s.tests.size());
  s.roster.clear();
  s.eventful.clear();
  s.times.clear();
  for (const Result& result : results) {
    Storage::Tally& tally = s.tallies[result.test];
    if (tally.tries++ > 0) continue;
    tally.position = s.roster.size();
    s.roster.push_back(result.test);
  }
  for (const Result& result : results) {
    const Storage::Tally& tally = s.tallies[result.test];
    if (tally.tries > 1 || !is_plain_pass(result)) s.eventful.push_back(result);
    if (result.duration_s <= 0) continue;
    s.times.resize(s.roster.size());
    s.times[tally.position] = result.duration_s;
  }
  for (const TestId test : s.roster) s.tallies[test] = {};
  record.roster = roster(s.roster);
  add_compact(record, s.eventful, s.times);
}

void TableBuilder::add_in_order(Record record, std::span<const Result> results) {
  add(record, results);
  storage_->records.back().order = order(storage_->roster);
}

fc_range TableBuilder::steps(std::span<const JobStep> steps) {
  return steps.empty() ? fc_range{} : append(storage_->steps, steps);
}

uint32_t TableBuilder::order(std::span<const TestId> tests) { return storage_->orders.intern(tests); }

uint32_t TableBuilder::roster(std::span<const TestId> tests) { return storage_->rosters.intern(tests); }

void TableBuilder::add_compact(Record record, std::span<const Result> results, std::span<const float> durations) {
  record.results = append(storage_->results, results);
  record.durations = append(storage_->durations, durations);
  storage_->records.push_back(record);
}

std::vector<Record>& TableBuilder::records() { return storage_->records; }

size_t TableBuilder::size() const { return storage_->records.size(); }

Table TableBuilder::table() const {
  const Storage& s = *storage_;
  return Table({.size = sizeof(fc_table),
                .names = to_abi(s.names),
                .labels = to_abi(s.labels.items),
                .label_sets = to_abi(s.labels.lists),
                .tests = to_abi(s.tests),
                .roster_tests = to_abi(s.rosters.items),
                .rosters = to_abi(s.rosters.lists),
                .results = to_abi(s.results),
                .durations = to_abi(s.durations),
                .records = to_abi(s.records),
                .order_tests = to_abi(s.orders.items),
                .orders = to_abi(s.orders.lists),
                .steps = to_abi(s.steps)});
}

}  // namespace flakecast
