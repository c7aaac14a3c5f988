#include "model/table_merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <flakecast/threads.hpp>
#include <numeric>
#include <tuple>

#include "model/merge.hpp"
#include "model/run_completion.hpp"

namespace flakecast::model {
namespace {

/// Calls `visit` with 0 to `count` - 1, in ascending order of `key`. Of very many, the halves are sorted at once.
template <class Key, class Visit>
void visit_in_order(uint32_t count, Key key, Visit visit) {
  constexpr size_t kMany = 10'000;
  using Entry = std::pair<decltype(key(0)), uint32_t>;
  std::vector<Entry> keyed;
  keyed.reserve(count);
  for (uint32_t index = 0; index < count; ++index) keyed.emplace_back(key(index), index);
  const std::array bounds{keyed.begin(), keyed.begin() + (count < kMany ? count : count / 2), keyed.end()};
  for_each_in_parallel(count < kMany ? 1 : 2, [&](size_t half) {
    std::ranges::stable_sort(bounds[half], bounds[half + 1], {}, &Entry::first);
  });
  std::ranges::inplace_merge(keyed, bounds[1], {}, &Entry::first);
  for (const Entry& entry : keyed) visit(entry.second);
}

bool hides_another_job(std::span<const Copy> copies) {
  const Record& kept = copies.front().fields;
  return kept.outcome != outcome::fail && std::ranges::any_of(copies, [&](const Copy& copy) {
           const auto differs = [&](uint32_t Record::* field) {
             return kept.*field && copy.fields.*field && kept.*field != copy.fields.*field;
           };
           return copy.fields.outcome == outcome::fail && (differs(&Record::labels) || differs(&Record::component));
         });
}

/// The results ascend by test.
size_t count_tests(std::span<const Result> results) {
  size_t count = 0;
  for (size_t at = 0; at < results.size(); ++at) count += at == 0 || results[at].test != results[at - 1].test;
  return count;
}

/// Moves the record at `sources[n]` to `n`. `sources` holds each place once.
void rearrange(std::vector<Record>& records, std::vector<uint32_t> sources) {
  for (uint32_t first = 0; first < sources.size(); ++first) {
    if (sources[first] == first) continue;
    const Record displaced = records[first];
    uint32_t place = first;
    for (; sources[place] != first; place = std::exchange(sources[place], place))
      records[place] = records[sources[place]];
    records[place] = displaced;
    sources[place] = place;
  }
}

/// Merges one run at a time, and puts its records in the places of its copies.
class TableMerger {
 public:
  TableMerger(const Table& copies, const MergeRequest& request, std::vector<Record> space)
      : from_(copies), request_(request), space_(std::move(space)) {
    space_.resize(from_.records().size());
    kept_.reserve(space_.size());
  }

  TableBuilder merge() && {
    number_names_and_tests();
    merge_runs();
    if (request_.notes && hiding_) note_hidden_failures();
    sort_records();
    return std::move(merged_);
  }

 private:
  struct Kept {
    Time time;
    uint32_t place;
  };

  void number_names_and_tests() {
    visit_in_order(
        from_.raw().names.count, [&](Name name) { return from_.text(name); },
        [&](Name name) { translator_.name(name); });
    const auto test_order = [&](TestId test) {
      return std::pair(translator_.name(from_.tests()[test].name), translator_.name(from_.tests()[test].variant));
    };
    visit_in_order(from_.tests().size(), test_order, [&](TestId test) { translator_.test(test); });
  }

  void merge_runs() {
    const auto run_of = [&](uint32_t place) {
      return uint64_t{translator_.name(from_.record(place).repo)} << 32 | translator_.name(from_.record(place).run_id);
    };
    std::vector<uint32_t> places;
    visit_in_order(space_.size(), run_of, [&, current = uint64_t{0}](uint32_t place) mutable {
      if (const uint64_t run = run_of(place); run != std::exchange(current, run) && !places.empty()) {
        merge_run(places);
        places.clear();
      }
      places.push_back(place);
    });
    if (!places.empty()) merge_run(places);
  }

  void merge_run(std::span<const uint32_t> places) {
    copies_.clear();
    for (const uint32_t place : places) {
      const Record& original = from_.record(place);
      copies_.push_back({translator_.fields(original), &original, standing_of(from_, original)});
    }
    std::vector<std::span<Copy>> groups = group_copies(copies_);
    for (const std::span<Copy> group : groups) {
      if (group.size() == 1) continue;
      if (hides_another_job(group) && hiding_++ == 0) first_hiding_ = group.front().fields;
      group.front().fields = merge_fields(group, merged_);
    }
    if (request_.completes_runs) complete_run(groups, merged_);
    for (const std::span<Copy> group : groups) {
      if (request_.window.holds(time_of(group.front().fields))) add_with_tests(group);
    }
    // Only now are the copies no longer needed.
    std::vector<Record>& records = merged_.records();
    for (size_t at = 0; at < records.size(); ++at) {
      space_[places[at]] = records[at];
      kept_.push_back({time_of(records[at]), places[at]});
    }
    vacant_.insert(vacant_.end(), places.begin() + std::ssize(records), places.end());
    records.clear();
  }

  /// The group's first copy holds the merged fields.
  void add_with_tests(std::span<Copy> group) {
    if (group.size() == 1) {
      translator_.add(group.front().fields, *group.front().original);
      return;
    }
    const std::vector<Result> results = merge_tests(group, from_, translator_);
    const std::vector<TestId> order = merge_orders(group, translator_);
    if (order.size() == count_tests(results)) group.front().fields.order = merged_.order(order);
    merged_.add(group.front().fields, results);
  }

  void note_hidden_failures() const {
    request_.notes->push_back(
        {.reason = fmt::format("{} merged with a pass of the same run, attempt and job but other labels or component, "
                               "as {} of run {} did. "
                               "If they are different jobs, give them different names or a job_id",
                               counted(hiding_, "failure"), merged_.text(first_hiding_.job),
                               merged_.text(first_hiding_.run_id))});
  }

  /// Shorter run ids come first, as numbers would.
  void sort_records() {
    const Table names = merged_.table();
    const auto within_moment = [&](const Kept& kept) {
      const Record& r = space_[kept.place];
      return std::tuple(r.run_number, names.text(r.run_id).size(), r.run_id, r.attempt, r.repo, r.job, r.job_id);
    };
    std::ranges::stable_sort(kept_, {}, &Kept::time);
    for (auto first = kept_.begin(); first != kept_.end();) {
      const auto end = std::find_if(first, kept_.end(), [&](const Kept& kept) { return kept.time != first->time; });
      std::ranges::sort(std::exchange(first, end), end, {}, within_moment);
    }
    std::vector<uint32_t> sources(kept_.size());
    std::ranges::transform(kept_, sources.begin(), &Kept::place);
    sources.insert(sources.end(), vacant_.begin(), vacant_.end());
    rearrange(space_, std::move(sources));
    space_.resize(kept_.size());
    if (vacant_.size() > kept_.size()) space_.shrink_to_fit();
    merged_.records() = std::move(space_);
  }

  Table from_;
  const MergeRequest& request_;
  std::vector<Record> space_;
  TableBuilder merged_;
  Translator translator_{from_, merged_};
  std::vector<Copy> copies_;  ///< of the run in hand
  std::vector<Kept> kept_;
  std::vector<uint32_t> vacant_;  ///< the other places
  int64_t hiding_ = 0;            ///< how many records hide the failure of another job
  Record first_hiding_{};
};

}  // namespace

TableBuilder merge_table(const Table& copies, const MergeRequest& request, std::vector<Record> space) {
  return TableMerger(copies, request, std::move(space)).merge();
}

}  // namespace flakecast::model
