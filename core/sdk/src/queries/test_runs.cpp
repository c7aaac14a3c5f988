#include <tsl/robin_map.h>

#include <algorithm>
#include <flakecast/queries.hpp>
#include <flakecast/test_names.hpp>
#include <flakecast/test_runs.hpp>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace flakecast {
namespace {

/// A green job that took less than this share of the shortest listing's time is not taken to have run the tests.
constexpr double kLeastDuration = 0.1;

bool is_green_without_tests(const Record& record) { return record.outcome == outcome::pass && !record.roster; }

/// The records that name one test.
struct Listings {
  std::vector<RecordId> all;      ///< ascending
  std::vector<RecordId> not_run;  ///< those of them in which it was skipped, or only stands for a subtest
  std::string_view container;

  bool has(RecordId id) const { return std::ranges::binary_search(all, id); }
  bool ran_in(RecordId id) const { return has(id) && !std::ranges::binary_search(not_run, id); }
};

/// Works out the entries of one test in one job that has green records without tests.
class PassInference {
 public:
  using Entry = TestRuns::Entry;

  PassInference(const History& history, const Listings& listings) : history_(history), listings_(listings) {}

  /// `listed` holds the records of this job in which the test ran, of which there is at least one.
  std::vector<Entry> entries(const Job& job, std::vector<Entry> listed) && {
    entries_ = std::move(listed);
    since_ = entries_.front().record;
    shortest_ = duration_of(history_.record(since_));
    std::vector<std::pair<RecordId, const JobRun*>> records;
    for (const JobRun& run : history_.runs_of(job)) {
      for (const RecordId id : history_.records_of(run)) records.emplace_back(id, &run);
    }
    std::ranges::sort(records);
    for (const auto& [id, run] : records) visit(id, *run);
    std::ranges::stable_sort(entries_, {}, &Entry::record);
    return std::move(entries_);
  }

 private:
  void visit(RecordId id, const JobRun& run) {
    const Record& record = history_.record(id);
    const Array<RecordId> shards = history_.records_of(run);
    if (record.outcome == outcome::pass) greens_list_tests_ = record.roster != 0;
    if (listings_.has(id)) {
      note_listing(id);
      return;
    }
    if (std::ranges::any_of(
            shards, [&](RecordId shard) { return shard < id && (listings_.has(shard) || shard == inferred_at_); }))
      return;

    const auto holder = holders_.find(history_.links(id).run);
    const bool reruns_holder =
        record.attempt > 1 && holder != holders_.end() && holder->second == history_.links(id).series;
    if (reruns_holder && is_green_without_tests(record)) {
      infer_pass(id, shards);
    } else if (run.complete && id == shards.back()) {
      close(id, shards);
    }
  }

  void note_listing(RecordId id) {
    is_present_ = listings_.ran_in(id);
    holders_[history_.links(id).run] = history_.links(id).series;
    if (id > since_) shortest_ = std::min(shortest_, duration_of(history_.record(id)));
    if (id < since_) forget_inferences();
  }

  /// A whole job run has ended without naming the test.
  void close(RecordId id, Array<RecordId> shards) {
    const auto count = [&](auto holds) -> size_t {
      return std::ranges::count_if(shards, [&](RecordId shard) { return holds(history_.record(shard)); });
    };
    const auto listing = count([](const Record& r) { return r.roster != 0; });
    if (listing < shards.size()) {
      if (listing + count(is_green_without_tests) == shards.size()) infer_pass(id, shards);
    } else if (count([](const Record& r) { return r.outcome == outcome::pass; }) == shards.size() ||
               std::ranges::any_of(shards,
                                   [&](RecordId shard) { return has_pass_beside_test(history_.record(shard)); })) {
      is_present_ = false;
      if (id < since_) forget_inferences();
    } else if (is_present_ && !greens_list_tests_) {
      entries_.push_back({id, Entry::unlisted});
    }
  }

  bool has_pass_beside_test(const Record& record) const {
    return std::ranges::any_of(history_.roster(record), [&](TestId other) {
      return container_of(history_, other) == listings_.container &&
             history_.outcome_of(record, other) == outcome::pass;
    });
  }

  void infer_pass(RecordId id, Array<RecordId> shards) {
    double longest = 0;
    for (const RecordId shard : shards) {
      if (shard <= id) longest = std::max(longest, duration_of(history_.record(shard)));
    }
    if (!is_present_ || (longest > 0 && longest < kLeastDuration * shortest_)) return;
    const auto listing = std::ranges::find_if(shards, [&](RecordId shard) { return listings_.has(shard); });
    entries_.push_back({id, Entry::inferred, listing == shards.end() ? kNone : *listing});
    inferred_at_ = id;
  }

  /// The first listing that could show the test did not, so it did not exist until then.
  void forget_inferences() {
    std::erase_if(entries_, [](const Entry& entry) { return entry.kind != Entry::listed; });
  }

  const History& history_;
  const Listings& listings_;
  std::vector<Entry> entries_;
  RecordId since_ = 0;
  RecordId inferred_at_ = kNone;
  double shortest_ = 0;  ///< of the records that listed the test
  bool is_present_ = true;
  bool greens_list_tests_ = true;
  std::unordered_map<uint32_t, uint32_t> holders_;  ///< by run: the series that last listed the test
};

}  // namespace

class TestRuns::Index {
 public:
  explicit Index(const History& history) : history_(history), infers_(history.jobs().size()) {
    for (const JobRun& run : history.job_runs()) {
      for (const RecordId id : history.records_of(run)) {
        if (is_green_without_tests(history.record(id))) infers_[run.job] = true;
      }
    }
    group_records();
    list_groups_by_test();
    for (const TestAlias& alias : history.test_aliases()) {
      aliases_[{alias.repo, alias.component, alias.original}].push_back(alias.test);
      later_names_.insert(alias.test);
    }
  }

  std::span<const TestId> later_names(const TestKey& test) const {
    const auto found = aliases_.find(test);
    return found == aliases_.end() ? std::span<const TestId>() : found->second;
  }

  std::vector<TestId> names(const TestKey& test) const {
    const std::span<const TestId> later = later_names(test);
    std::vector<TestId> all(later.begin(), later.end());
    all.insert(std::ranges::lower_bound(all, test.original), test.original);
    return all;
  }

  const std::vector<TestKey>& keys_of(TestId test) {
    const auto [entry, is_new] = keys_.try_emplace(test);
    if (!is_new) return entry->second;
    std::set<TestKey> keys;
    // A name stands for another from some record on, so the two ends of a group show all its keys.
    for (const uint32_t number : groups_of(test)) {
      const std::vector<RecordId>& records = groups_[number].records;
      keys.insert({test_key(history_, records.front(), test), test_key(history_, records.back(), test)});
    }
    entry->second.assign(keys.begin(), keys.end());
    return entry->second;
  }

  const Sites& sites(const TestKey& test) {
    const Sites*& found = by_test_[test];
    if (found) return *found;
    const std::vector<TestId> all = names(test);
    const bool has_exceptions =
        all.size() > 1 || not_run_.contains(test.original) || later_names_.contains(test.original);
    const std::span<const uint32_t> groups = groups_of(test.original, test);
    const bool infers = std::ranges::any_of(groups, [&](uint32_t number) { return groups_[number].infers; });
    const auto [entry, is_new] = known_.try_emplace({test.repo, test.component, has_exceptions ? test.original : kNone,
                                                     infers ? container_of(history_, test.original) : "",
                                                     std::vector(groups.begin(), groups.end())});
    if (is_new) entry->second = find_sites(listings_of(test, all));
    return *(found = &entry->second);
  }

 private:
  /// Tests with the same key ran in the same records. The third part is kNone unless the test has exceptions.
  using SharingKey = std::tuple<Name, Name, TestId, std::string_view, std::vector<uint32_t>>;

  /// The records of one repository and component that have one roster.
  struct Group {
    std::pair<Name, Name> place;
    std::vector<RecordId> records;
    bool infers;  ///< for one of their jobs
  };

  void group_records() {
    std::map<std::array<uint32_t, 3>, std::vector<RecordId>> grouped;
    for (RecordId id = 0; id < history_.records().size(); ++id) {
      const Record& record = history_.record(id);
      if (!record.roster) continue;
      grouped[{record.repo, record.component, record.roster}].push_back(id);
      history_.for_each_eventful_test(record, [&](Array<Result> tries) {
        const TestId test = tries.back().test;
        if (tries.back().outcome == outcome::skipped ||
            (starts_next_name(test) && fails_through_subtest(history_, record, test)))
          not_run_[test].push_back(id);
      });
    }
    for (auto& [key, records] : grouped) {
      const bool infers =
          std::ranges::any_of(records, [&](RecordId id) { return infers_[history_.job_run_of(id).job]; });
      groups_.push_back({{key[0], key[1]}, std::move(records), infers});
    }
  }

  /// Tests ascend by name, so any other test has no subtests.
  bool starts_next_name(TestId test) const {
    const Array<Test> tests = history_.tests();
    return test + 1 < tests.size() && history_.text(tests[test + 1].name).starts_with(history_.text(tests[test].name));
  }

  void list_groups_by_test() {
    const auto roster_of = [&](const Group& group) { return history_.roster(history_.record(group.records.front())); };
    for (const Group& group : groups_) {
      for (const TestId test : roster_of(group)) ++ranges_[test].count;
    }
    uint32_t end = 0;
    for (auto range = ranges_.begin(); range != ranges_.end(); ++range)
      range.value().first = end += range->second.count;
    groups_by_test_.resize(end);
    for (uint32_t number = groups_.size(); number-- > 0;) {
      for (const TestId test : roster_of(groups_[number])) groups_by_test_[--ranges_[test].first] = number;
    }
  }

  /// Those that list the test, ascending.
  std::span<const uint32_t> groups_of(TestId test) const {
    const auto range = ranges_.find(test);
    if (range == ranges_.end()) return {};
    return std::span(groups_by_test_).subspan(range->second.first, range->second.count);
  }

  /// The same within the repository and component of `key`.
  std::span<const uint32_t> groups_of(TestId test, const TestKey& key) const {
    const auto found = std::ranges::equal_range(groups_of(test), std::pair(key.repo, key.component), {},
                                                [&](uint32_t number) { return groups_[number].place; });
    return {found.begin(), found.end()};
  }

  Listings listings_of(const TestKey& test, const std::vector<TestId>& all) const {
    Listings listings{{}, {}, container_of(history_, test.original)};
    std::vector<RecordId> ran;
    for (const TestId name : all) {
      const auto skips = not_run_.find(name);
      for (const uint32_t number : groups_of(name, test)) {
        for (const RecordId id : groups_[number].records) {
          if (test_key(history_, id, name) != test) continue;
          listings.all.push_back(id);
          if (skips == not_run_.end() || !std::ranges::binary_search(skips->second, id)) ran.push_back(id);
        }
      }
    }
    std::ranges::sort(ran);
    std::ranges::sort(listings.all);
    listings.all.erase(std::ranges::unique(listings.all).begin(), listings.all.end());
    std::ranges::set_difference(listings.all, ran, std::back_inserter(listings.not_run));
    return listings;
  }

  Sites find_sites(const Listings& listings) const {
    std::map<uint32_t, std::vector<Entry>> listed;
    for (const RecordId id : listings.all) {
      if (!std::ranges::binary_search(listings.not_run, id))
        listed[history_.job_run_of(id).job].push_back({id, Entry::listed});
    }
    Sites found;
    for (auto& [job, entries] : listed) {
      const RecordId since = entries.front().record;
      found.push_back({job, since,
                       infers_[job]
                           ? PassInference(history_, listings).entries(history_.jobs()[job], std::move(entries))
                           : std::move(entries)});
    }
    return found;
  }

  History history_;
  std::vector<Group> groups_;  ///< ascending by place
  std::vector<uint32_t> groups_by_test_;
  /// In `groups_by_test_`. One repository's history lists few of the table's tests.
  tsl::robin_map<TestId, fc_range> ranges_;
  std::unordered_map<TestId, std::vector<RecordId>> not_run_;
  std::vector<bool> infers_;  ///< by job: it has a green record that lists no tests
  std::map<TestKey, std::vector<TestId>> aliases_;
  std::unordered_set<TestId> later_names_;
  std::map<SharingKey, Sites> known_;
  std::map<TestKey, const Sites*> by_test_;
  std::unordered_map<TestId, std::vector<TestKey>> keys_;
};

TestRuns::TestRuns(const History& history) : index_(std::make_unique<Index>(history)) {}
TestRuns::~TestRuns() = default;

const TestRuns::Sites& TestRuns::sites(const TestKey& test) const { return index_->sites(test); }
std::vector<TestId> TestRuns::names(const TestKey& test) const { return index_->names(test); }
std::span<const TestId> TestRuns::later_names(const TestKey& test) const { return index_->later_names(test); }
std::vector<TestKey> TestRuns::keys_of(TestId test) const { return index_->keys_of(test); }

}  // namespace flakecast
