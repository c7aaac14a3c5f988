#include "history/jobs.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>

#include "history/job_names.hpp"
#include "history/numbering.hpp"
#include "history/shards.hpp"

namespace flakecast::history {
namespace {

/// A job usually has as many shards as the most that it had in this many runs.
constexpr size_t kRunsForShardCount = 5;

class JobLinker {
 public:
  JobLinker(const Table& table, Mode mode, Relations& relations)
      : table_(table), mode_(mode), out_(relations), shards_(table), job_of_series_(relations.series.size()) {}

  void link() {
    for (const Series& series : out_.series) {
      if (mode_ == Mode::hindsight) shards_.learn(table_.record(series.first));
    }
    for (RecordId id = 0; id < out_.links.size(); ++id) {
      const uint32_t job = job_of(id);
      records_[job].push_back(id);
    }
    add_implied_passes();
    out_.job_runs.reserve(out_.links.size());
    for (uint32_t job = 0; job < out_.jobs.size(); ++job) {
      out_.jobs[job].runs.first = out_.job_runs.size();
      if (out_.jobs[job].sharded) {
        add_sharded_runs(job);
      } else {
        for (const RecordId id : records_[job]) add_run(job, {&id, 1}, true);
      }
      out_.jobs[job].runs.count = out_.job_runs.size() - out_.jobs[job].runs.first;
    }
  }

 private:
  struct Known {
    uint32_t job = kNone;
    uint32_t as_of = 0;  ///< the number of shard names that had been learnt
  };

  uint32_t job_of(RecordId id) {
    const uint32_t series = out_.links[id].series;
    if (out_.series[series].first == id) names_learnt_ += shards_.learn(table_.record(id));
    Known& known = job_of_series_[series];
    if (known.job != kNone && (known.as_of == names_learnt_ || out_.jobs[known.job].sharded)) return known.job;
    const std::optional<std::string> whole = shards_.job_of(table_.record(id));
    known.as_of = names_learnt_;
    if (whole) return known.job = sharded_job(id, *whole);
    if (known.job == kNone) known.job = add_job(id, table_.text(table_.record(id).job), false);
    return known.job;
  }

  uint32_t sharded_job(RecordId id, const std::string& name) {
    const Record& r = table_.record(id);
    std::vector<Name> key{r.repo, r.workflow, r.component};
    for (const Label& label : table_.labels(r.labels)) {
      if (!is_shard_label(table_.text(label.key))) key.insert(key.end(), {label.key, label.value});
    }
    const auto [entry, is_new] = sharded_.try_emplace({name, key});
    if (is_new) entry->second = add_job(id, *out_.job_names.emplace_back(std::make_unique<std::string>(name)), true);
    return entry->second;
  }

  uint32_t add_job(RecordId id, std::string_view name, bool sharded) {
    const Record& r = table_.record(id);
    const uint32_t text = family_names_.try_emplace(family_name(table_, r, name), family_names_.size()).first->second;
    const uint32_t family = families_.number({r.repo, r.workflow, r.component, text, sharded}).first;
    out_.jobs.push_back({to_abi(name), {}, id, sharded, family, kNone, kNone, 0});
    records_.emplace_back();
    return out_.jobs.size() - 1;
  }

  /// A job gets the green whole-run records of its first series.
  void add_implied_passes() {
    for (uint32_t job = 0; job < out_.jobs.size(); ++job) {
      const uint32_t series = out_.links[out_.jobs[job].first].series;
      std::vector<RecordId>& records = records_[job];
      const size_t own = records.size();
      for (const RecordId id : Array<RecordId>(to_abi(out_.members)).slice(out_.series[series].records)) {
        if (out_.links[id].series != series) records.push_back(id);
      }
      std::ranges::inplace_merge(records, records.begin() + own);
    }
  }

  /// Blind, a job run ends with the shard that completes it, since nothing shows that more are to come.
  void add_sharded_runs(uint32_t job) {
    struct Attempt {
      std::vector<RecordId> records;
      size_t usual;  ///< number of shards
    };
    std::vector<Attempt> attempts;
    std::map<std::pair<uint32_t, uint32_t>, size_t> open;
    Numbering<1> runs;
    std::vector<size_t> shards_in_run;
    for (const RecordId id : records_[job]) {
      const Record& record = table_.record(id);
      if (!record.job) {
        attempts.push_back({{id}, 1});
        continue;
      }
      const auto [run, is_new_run] = runs.number({out_.links[id].run});
      if (is_new_run) shards_in_run.push_back(0);
      const auto [entry, is_new] = open.try_emplace({run, record.attempt}, attempts.size());
      if (is_new) attempts.push_back({{}, usual_shards(std::span(shards_in_run).first(run + (record.attempt > 1)))});
      Attempt& attempt = attempts[entry->second];
      attempt.records.push_back(id);
      shards_in_run[run] += record.attempt == 1;
      if (mode_ == Mode::blind && attempt.records.size() == attempt.usual) open.erase(entry);
    }
    std::ranges::sort(attempts, {}, [](const Attempt& attempt) { return attempt.records.back(); });
    for (const Attempt& attempt : attempts) add_run(job, attempt.records, attempt.records.size() >= attempt.usual);
  }

  size_t usual_shards(std::span<const size_t> earlier) const {
    const auto recent = earlier.last(std::min(earlier.size(), kRunsForShardCount));
    const size_t most = recent.empty() ? 0 : std::ranges::max(recent);
    return most == 0 && mode_ == Mode::blind ? SIZE_MAX : most;
  }

  void add_run(uint32_t job, std::span<const RecordId> records, bool complete) {
    for (const RecordId id : records) {
      const bool is_implied = !table_.record(id).job && table_.record(out_.jobs[job].first).job;
      if (!is_implied) out_.links[id].job_run = out_.job_runs.size();
    }
    out_.job_runs.push_back(
        {{static_cast<uint32_t>(out_.members.size()), static_cast<uint32_t>(records.size())}, job, complete});
    out_.members.insert(out_.members.end(), records.begin(), records.end());
  }

  const Table& table_;
  Mode mode_;
  Relations& out_;
  ShardNames shards_;
  uint32_t names_learnt_ = 0;
  std::vector<Known> job_of_series_;
  std::map<std::pair<std::string, std::vector<Name>>, uint32_t> sharded_;
  std::unordered_map<std::string, uint32_t> family_names_;
  Numbering<5> families_;
  std::vector<std::vector<RecordId>> records_;  ///< by job
};

}  // namespace

void link_jobs(const Table& table, Mode mode, Relations& relations) { JobLinker(table, mode, relations).link(); }

}  // namespace flakecast::history
