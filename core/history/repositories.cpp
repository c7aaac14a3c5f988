#include "history/repositories.hpp"

#include <algorithm>

#include "history/numbering.hpp"

namespace flakecast::history {
namespace {

/// Numbers some items of the whole from 0, in the order in which they are first asked for.
class Renumbering {
 public:
  uint32_t operator()(uint32_t original) {
    if (original == kNone) return kNone;
    const auto [entry, is_new] = numbers_.try_emplace(original, originals_.size());
    if (is_new) originals_.push_back(original);
    return entry->second;
  }

  void reserve(size_t count) { numbers_.reserve(count); }
  /// By their new numbers.
  const std::vector<uint32_t>& originals() const { return originals_; }

 private:
  /// The numbers of one repository may be evenly spaced, and must not crowd into a few buckets.
  struct Spread {
    size_t operator()(uint32_t number) const { return number * 0x9E3779B97F4A7C15 >> 32; }
  };

  tsl::robin_map<uint32_t, uint32_t, Spread> numbers_;
  std::vector<uint32_t> originals_;
};

/// Every array keeps the order that it has in the whole.
class RelationCopier {
 public:
  RelationCopier(const History& whole, std::span<const RecordId> ids) : whole_(whole), ids_(ids) {
    for (Renumbering* many : {&record_, &sequence_, &job_run_}) many->reserve(2 * ids.size());
    for (const RecordId id : ids) {
      record_(id);
      out_.links.push_back(whole.links(id));
    }
  }

  Relations copy() && {
    copy_revisions();
    copy_jobs();
    uint32_t reds = 0;
    for (Links& links : out_.links) {
      links = {series_(links.series),
               run_(links.run),
               revision_(links.revision),
               sequence_(links.sequence),
               links.verdict == kNone ? kNone : reds++,
               job_run_(links.job_run)};
    }
    copy_groups(whole_.runs(), run_, out_.runs);
    copy_groups(whole_.sequences(), sequence_, out_.sequences);
    for (Sequence& sequence : out_.sequences) sequence.series = series_(sequence.series);
    copy_groups(whole_.series(), series_, out_.series);
    for (Series& series : out_.series) renumber_origin(series, series_);
    copy_aliases();
    return std::move(out_);
  }

 private:
  template <class Group>
  void copy_groups(Array<Group> all, const Renumbering& numbers, std::vector<Group>& copies) {
    copies.reserve(numbers.originals().size());
    for (const uint32_t original : numbers.originals()) {
      copies.emplace_back(all[original]).records.first = out_.members.size();
      for (const RecordId id : whole_.records_of(all[original])) out_.members.push_back(record_(id));
    }
  }

  template <class SeriesOrJob>
  void renumber_origin(SeriesOrJob& item, Renumbering& numbers) {
    item.first = record_(item.first);
    item.renamed_at = record_(item.renamed_at);
    item.predecessor = numbers(item.predecessor);
  }

  void copy_revisions() {
    Renumbering seen;
    for (const Links& links : out_.links) seen(links.revision);
    std::vector<uint32_t> ascending = seen.originals();
    std::ranges::sort(ascending);
    for (const uint32_t revision : ascending) revision_(revision);
    copy_groups(whole_.revisions(), revision_, out_.revisions);
    Renumbering change;
    for (Revision& revision : out_.revisions) revision.change = change(revision.change);
  }

  void copy_jobs() {
    for (const Links& links : out_.links) job_(whole_.job_runs()[links.job_run].job);
    for (const uint32_t original : job_.originals()) {
      Job& job = out_.jobs.emplace_back(whole_.jobs()[original]);
      const uint32_t first = std::exchange(job.runs.first, job_run_.originals().size());
      for (uint32_t run = first; run < first + job.runs.count; ++run) job_run_(run);
    }
    for (Job& job : out_.jobs) renumber_origin(job, job_);
    copy_groups(whole_.job_runs(), job_run_, out_.job_runs);
    for (JobRun& run : out_.job_runs) run.job = job_(run.job);
  }

  void copy_aliases() {
    const Array<TestAlias> all = whole_.test_aliases();
    for (TestAlias alias : std::ranges::equal_range(all, whole_.record(ids_.front()).repo, {}, &TestAlias::repo)) {
      alias.since = std::ranges::lower_bound(ids_, alias.since) - ids_.begin();
      out_.test_aliases.push_back(alias);
    }
  }

  const History& whole_;
  std::span<const RecordId> ids_;
  Renumbering record_, series_, run_, revision_, sequence_, job_, job_run_;
  Relations out_;
};

}  // namespace

std::vector<std::vector<RecordId>> records_by_repository(const Table& table) {
  Numbering<1> numbers;
  std::vector<std::vector<RecordId>> repositories;
  for (RecordId id = 0; id < table.records().size(); ++id) {
    const auto [number, is_new] = numbers.number({table.record(id).repo});
    if (is_new) repositories.emplace_back();
    repositories[number].push_back(id);
  }
  std::ranges::stable_sort(repositories, std::greater(), &std::vector<RecordId>::size);
  return repositories;
}

RepositoryHistory::RepositoryHistory(const History& whole, std::span<const RecordId> records)
    : whole_(whole), ids_(records), history_(whole) {
  if (records.size() == whole.records().size()) return;
  records_.reserve(records.size());
  for (const RecordId id : records) records_.push_back(whole.record(id));
  relations_ = RelationCopier(whole, records).copy();
  fc_table table = whole.raw();
  table.records = to_abi(records_);
  fc_history raw = relations_.view(table);
  raw.now = whole.now();
  history_ = History(raw);
}

}  // namespace flakecast::history
