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
    const auto [number, is_new] = numbers_.number({original});
    if (is_new) originals_.push_back(original);
    return number;
  }

  /// By their new numbers.
  const std::vector<uint32_t>& originals() const { return originals_; }

 private:
  Numbering<1> numbers_;
  std::vector<uint32_t> originals_;
};

/// Every array keeps the order that it has in the whole.
class RelationCopier {
 public:
  RelationCopier(const History& whole, std::span<const RecordId> ids) : whole_(whole), ids_(ids) {
    out_.links.reserve(ids.size());
    for (const RecordId id : ids) out_.links.push_back(whole.links(id));
  }

  Relations copy() && {
    number_revisions();
    copy_jobs();
    uint32_t reds = 0;
    for (Links& links : out_.links) {
      links = {series_(links.series),
               run_(links.run),
               revision_(links.revision),
               sequence_(links.sequence),
               links.verdict == kNone ? kNone : reds++,
               job_run_number(links.job_run)};
    }
    copy_groups(whole_.runs(), run_.originals(), out_.runs, &Links::run);
    copy_groups(whole_.revisions(), revision_.originals(), out_.revisions, &Links::revision);
    copy_groups(whole_.sequences(), sequence_.originals(), out_.sequences, &Links::sequence);
    copy_groups(whole_.series(), series_.originals(), out_.series, &Links::series);
    copy_groups(whole_.job_runs(), original_job_runs_, out_.job_runs, &Links::job_run);
    Renumbering change;
    for (Revision& revision : out_.revisions) revision.change = change(revision.change);
    for (Sequence& sequence : out_.sequences) sequence.series = series_(sequence.series);
    for (Series& series : out_.series) renumber_origin(series, series_);
    for (JobRun& run : out_.job_runs) run.job = job_(run.job);
    copy_aliases();
    return std::move(out_);
  }

 private:
  RecordId record_number(RecordId original) const {
    return original == kNone ? kNone : std::ranges::lower_bound(ids_, original) - ids_.begin();
  }

  uint32_t job_run_number(uint32_t original) {
    const uint32_t job = whole_.job_runs()[original].job;
    return out_.jobs[job_(job)].runs.first + (original - whole_.jobs()[job].runs.first);
  }

  template <class Group>
  void copy_groups(Array<Group> all, std::span<const uint32_t> originals, std::vector<Group>& copies,
                   uint32_t Links::* link) {
    copies.reserve(originals.size());
    for (const uint32_t original : originals) copies.emplace_back(all[original]).records = {};
    out_.gather(copies, link);
    // A group may also list records that do not link to it: green whole runs.
    for (size_t number = 0; number < copies.size(); ++number) {
      const Array<RecordId> members = whole_.records_of(all[originals[number]]);
      if (members.size() == copies[number].records.count) continue;
      copies[number].records = {static_cast<uint32_t>(out_.members.size()), members.size()};
      for (const RecordId id : members) out_.members.push_back(record_number(id));
    }
  }

  template <class SeriesOrJob>
  void renumber_origin(SeriesOrJob& item, Renumbering& numbers) {
    item.first = record_number(item.first);
    item.renamed_at = record_number(item.renamed_at);
    item.predecessor = numbers(item.predecessor);
  }

  void number_revisions() {
    Renumbering seen;
    for (const Links& links : out_.links) seen(links.revision);
    std::vector<uint32_t> ascending = seen.originals();
    std::ranges::sort(ascending);
    for (const uint32_t revision : ascending) revision_(revision);
  }

  void copy_jobs() {
    for (const Links& links : out_.links) job_(whole_.job_runs()[links.job_run].job);
    for (const uint32_t original : job_.originals()) {
      Job& job = out_.jobs.emplace_back(whole_.jobs()[original]);
      const uint32_t first = std::exchange(job.runs.first, original_job_runs_.size());
      for (uint32_t run = first; run < first + job.runs.count; ++run) original_job_runs_.push_back(run);
    }
    for (Job& job : out_.jobs) renumber_origin(job, job_);
  }

  void copy_aliases() {
    const Array<TestAlias> all = whole_.test_aliases();
    for (TestAlias alias : std::ranges::equal_range(all, whole_.record(ids_.front()).repo, {}, &TestAlias::repo)) {
      alias.since = record_number(alias.since);
      out_.test_aliases.push_back(alias);
    }
  }

  const History& whole_;
  std::span<const RecordId> ids_;
  Renumbering series_, run_, revision_, sequence_, job_;
  std::vector<uint32_t> original_job_runs_;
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
