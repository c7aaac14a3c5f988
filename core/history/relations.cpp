#include "history/relations.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "history/branches.hpp"
#include "history/job_names.hpp"
#include "history/job_renames.hpp"
#include "history/jobs.hpp"
#include "history/numbering.hpp"
#include "history/shards.hpp"
#include "history/test_renames.hpp"

namespace flakecast::history {
namespace {

Time earliest_time(const Record& record) {
  for (const Time time : {record.run_created_at, record.queued_at, record.started_at}) {
    if (time) return time;
  }
  return record.finished_at;
}

class RelationBuilder {
 public:
  RelationBuilder(const Table& table, const HistorySettings& settings)
      : table_(table), mode_(settings.mode), branches_(table, settings.trunk) {
    out_.links.resize(table.records().size());
    for (RecordId id = 0; id < out_.links.size(); ++id) {
      if (link_run(id)) branches_.learn(table.record(id));
      if (settings.mode == Mode::blind) link_rest(id);
    }
    for (RecordId id = 0; settings.mode == Mode::hindsight && id < out_.links.size(); ++id) link_rest(id);
  }

  Relations finish() && {
    sequences_ = {};
    same_names_ = {};
    order_revisions();
    out_.members.reserve(5 * out_.links.size());  // for these four, and for the runs of jobs
    out_.gather(out_.runs, &Links::run);
    out_.gather(out_.revisions, &Links::revision);
    out_.gather(out_.sequences, &Links::sequence);
    out_.gather(out_.series, &Links::series);
    add_implied_passes();
    link_jobs(table_, mode_, out_);
    link_renamed_jobs(table_, mode_, out_);
    link_renamed_tests(table_, mode_, out_);
    return std::move(out_);
  }

 private:
  /// True if the run is new.
  bool link_run(RecordId id) {
    const Record& record = table_.record(id);
    const auto [run, added] = runs_.number({record.repo, record.run_id});
    out_.links[id].run = run;
    if (added) out_.runs.push_back({{}, earliest_time(record)});
    return added;
  }

  void link_rest(RecordId id) {
    Links& links = out_.links[id];
    links.series = series_of(id);
    const auto [part, added] = run_parts_.number({links.run, table_.record(id).component});
    if (added) revision_of_part_.push_back(revision_of(id));
    links.revision = revision_of_part_[part];
    links.sequence = sequence_of(id);
    links.verdict = is_red(table_.record(id)) ? reds_++ : kNone;
  }

  uint32_t series_of(RecordId id) {
    const Record& r = table_.record(id);
    const auto [series, added] = series_.number({r.repo, r.workflow, r.component, r.job, r.labels, r.shard});
    if (added) {
      const uint32_t family =
          families_
              .number({r.repo, r.workflow, r.component, number_of(family_name(table_, r, table_.text(r.job))),
                       given_shard(table_, r)})
              .first;
      out_.series.push_back({{}, id, family, kNone, kNone});
    }
    return series;
  }

  /// Jobs of one name in one attempt are never retries: each starts a sequence of its own.
  uint32_t sequence_of(RecordId id) {
    const Links& links = out_.links[id];
    const Record& record = table_.record(id);
    uint32_t nth = 0;
    if (record.job_id) {
      const auto [name, is_new] = same_names_.number({links.series, links.run, record.attempt});
      if (is_new) jobs_of_name_.push_back(0);
      nth = jobs_of_name_[name]++;
    }
    const auto [sequence, added] = sequences_.number({links.series, links.revision, nth});
    if (added) out_.sequences.push_back({{}, links.series});
    return sequence;
  }

  uint32_t revision_of(RecordId id) {
    enum : uint32_t { by_tree, by_commit, by_merge, by_run, by_pr, by_branch, by_revision };
    const Record& r = table_.record(id);
    const uint32_t run = out_.links[id].run;
    const Position position = branches_.position(r);
    // A pull request's run builds a merge, so it is not the same code as a push of its commit.
    const bool merged = position.place == place::change && (r.pr || table_.text(r.event).starts_with("pull_request"));
    // Code that lands on the trunk unchanged, as from a merge queue, is a revision of the trunk in its own right.
    const uint32_t landed = position.place == place::trunk;
    const auto [revision, added] =
        r.tree ? revisions_.number({r.repo, r.component, by_tree, r.tree, 0, landed})
        : r.commit && position.tests_its_commit
            ? revisions_.number({r.repo, r.component, merged ? by_merge : by_commit, r.commit, r.base_commit, landed})
            : revisions_.number({r.repo, r.component, by_run, run, 0, 0});
    if (!added) return revision;

    Numbering<4>::Key change{r.repo, r.component, by_revision, revision};
    if (position.pr && position.place != place::trunk) {
      change = {r.repo, r.component, by_pr, static_cast<uint32_t>(position.pr)};
    } else if (position.place == place::change && r.branch) {
      // Forks share branch names, so where the author is known it is part of the name.
      change = {r.repo, r.component, by_branch, branch_owners_.number({r.branch, merged ? r.actor : 0}).first};
    }
    const uint32_t line = lines_.number({r.repo, r.component, number_of(std::string(position.base))}).first;
    out_.revisions.push_back({{}, out_.runs[run].created_at, position.place, changes_.number(change).first, line});
    return revision;
  }

  uint32_t number_of(std::string text) { return texts_.try_emplace(std::move(text), texts_.size()).first->second; }

  void order_revisions() {
    std::vector<uint32_t> order(out_.revisions.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t index) { return out_.revisions[index].created_at; });
    std::vector<uint32_t> rank(order.size());
    std::vector<Revision> sorted;
    for (const uint32_t index : order) {
      rank[index] = sorted.size();
      sorted.push_back(out_.revisions[index]);
    }
    out_.revisions = std::move(sorted);
    for (Links& links : out_.links) links.revision = rank[links.revision];
  }

  /// A green record of a whole run stands for a pass of each job of its workflow that had no record in that run.
  void add_implied_passes() {
    for (Series& series : out_.series) {
      const Record& r = table_.record(series.first);
      const uint32_t whole = r.job ? series_.find({r.repo, r.workflow, r.component, 0, r.labels, 0}) : kNone;
      if (whole == kNone) continue;
      const Array<RecordId> members(to_abi(out_.members));
      const Array<RecordId> own = members.slice(series.records);
      std::vector<RecordId> all(own.begin(), own.end());
      std::unordered_set<uint64_t> listed;
      const auto attempt_of = [&](RecordId id) {
        return uint64_t{out_.links[id].run} << 32 | table_.record(id).attempt;
      };
      auto next = own.begin();
      for (const RecordId id : members.slice(out_.series[whole].records)) {
        const Record& run = table_.record(id);
        for (; next != own.end() && time_of(table_.record(*next)) <= time_of(run); ++next)
          listed.insert(attempt_of(*next));
        if (run.outcome == outcome::pass && !listed.contains(attempt_of(id))) all.push_back(id);
      }
      std::ranges::sort(all);
      series.records = {static_cast<uint32_t>(out_.members.size()), static_cast<uint32_t>(all.size())};
      out_.members.insert(out_.members.end(), all.begin(), all.end());
    }
  }

  Table table_;
  Mode mode_;
  Branches branches_;
  Relations out_;
  Numbering<2> runs_, run_parts_, branch_owners_;
  Numbering<3> sequences_, lines_, same_names_;
  Numbering<4> changes_;
  Numbering<5> families_;
  Numbering<6> series_, revisions_;
  std::unordered_map<std::string, uint32_t> texts_;
  std::vector<uint32_t> revision_of_part_;
  std::vector<uint32_t> jobs_of_name_;  ///< so far, for each of `same_names_`
  uint32_t reds_ = 0;
};

}  // namespace

fc_history Relations::view(const fc_table& table) const {
  fc_history raw{};
  raw.size = sizeof(fc_history);
  raw.table = &table;
  raw.links = to_abi(links);
  raw.members = to_abi(members);
  raw.series = to_abi(series);
  raw.runs = to_abi(runs);
  raw.revisions = to_abi(revisions);
  raw.sequences = to_abi(sequences);
  raw.jobs = to_abi(jobs);
  raw.job_runs = to_abi(job_runs);
  raw.test_aliases = to_abi(test_aliases);
  return raw;
}

Relations relate(const Table& table, const HistorySettings& settings) {
  return RelationBuilder(table, settings).finish();
}

}  // namespace flakecast::history
