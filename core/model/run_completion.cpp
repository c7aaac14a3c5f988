#include "model/run_completion.hpp"

#include <algorithm>
#include <flakecast/record_marks.hpp>
#include <map>
#include <set>

namespace flakecast::model {
namespace {

using RunGroups = std::span<std::span<Copy>>;

Record& fields_of(std::span<Copy> group) { return group.front().fields; }

void lend_fields(const Record& summary, Record& record) {
  // A job's own entry may have the run's title in its place.
  if (summary.workflow) record.workflow = summary.workflow;
  for (const auto field : {&Record::event, &Record::branch, &Record::base_branch, &Record::commit, &Record::actor}) {
    if (!(record.*field)) record.*field = summary.*field;
  }
  for (const auto field : {&Record::pr, &Record::run_number, &Record::run_created_at}) {
    if (!(record.*field)) record.*field = summary.*field;
  }
  record.publishes |= summary.publishes;
  if (record.attempt == summary.attempt && record.run_outcome == outcome::unknown)
    record.run_outcome = summary.run_outcome;
}

/// A failed run stays until a job that was still red by then accounts for it.
bool is_told_by_jobs(const Record& summary, RunGroups run) {
  bool has_jobs = false;
  std::map<Name, uint32_t> last_attempts;
  for (const std::span<Copy> group : run) {
    const Record& job = fields_of(group);
    if (job.job && job.attempt <= summary.attempt) last_attempts[job.job] = job.attempt;
    has_jobs |= job.job && job.attempt == summary.attempt;
  }
  return has_jobs && (summary.outcome != outcome::fail || std::ranges::any_of(run, [&](std::span<Copy> group) {
                        return is_red(fields_of(group)) &&
                               last_attempts[fields_of(group).job] == fields_of(group).attempt;
                      }));
}

/// GitHub lists the jobs that a partial re-run left alone again, with their old times.
void find_relisted_jobs(RunGroups run, std::set<const Copy*>& left_out) {
  std::map<std::tuple<Name, Time, Time>, uint32_t> first_attempts;
  for (const std::span<Copy> group : run) {
    const Record& job = fields_of(group);
    if (job.job && job.finished_at &&
        first_attempts.try_emplace({job.job, job.started_at, job.finished_at}, job.attempt).first->second !=
            job.attempt)
      left_out.insert(group.data());
  }
}

void apply_summaries(RunGroups run, const Table& names, std::set<const Copy*>& left_out) {
  bool has_summary = false;
  for (const std::span<Copy> group : run) {
    const Record summary = fields_of(group);
    if (summary.job || !has_mark(names, summary, mark::run_summary)) continue;
    has_summary = true;
    for (const std::span<Copy> other : run) lend_fields(summary, fields_of(other));
    if (is_told_by_jobs(summary, run)) left_out.insert(group.data());
  }
  if (has_summary) find_relisted_jobs(run, left_out);
}

/// The tries of one job adjoin, since all come as attempt 1.
void number_retries(RunGroups run, const Table& names, std::set<const Copy*>& left_out) {
  std::set<Name> numbered;
  const auto is_marked = [&](std::span<Copy> group) {
    return has_mark(names, fields_of(group), mark::retried_as_new_job);
  };
  for (auto first = run.begin(); first != run.end();) {
    const auto end = std::find_if(first, run.end(), [&](std::span<Copy> group) {
      return fields_of(group).job != fields_of(*first).job || fields_of(group).attempt != fields_of(*first).attempt;
    });
    const RunGroups tries(std::exchange(first, end), end);
    // An exported copy has the number that it was given.
    if (numbered.contains(fields_of(tries.front()).job_id)) left_out.insert(tries.front().data());
    if (tries.size() < 2 || !std::ranges::any_of(tries, is_marked)) continue;
    std::ranges::sort(tries, {}, [&](std::span<Copy> group) {
      return std::pair(names.text(fields_of(group).job_id).size(), fields_of(group).job_id);
    });
    for (uint32_t index = 0; index < tries.size(); ++index) {
      fields_of(tries[index]).attempt += index;
      if (fields_of(tries[index]).job_id) numbered.insert(fields_of(tries[index]).job_id);
    }
  }
}

uint32_t without_marks(uint32_t context, TableBuilder& names) {
  const Array<Label> all = names.table().labels(context);
  std::vector<Label> kept;
  std::ranges::copy_if(all, std::back_inserter(kept), [&](const Label& label) {
    return names.text(label.key) != mark::retried_as_new_job.key &&
           names.text(label.key) != mark::outcome_from_reports.key;
  });
  return kept.size() == all.size() ? context : names.labels(std::move(kept));
}

}  // namespace

void complete_run(std::vector<std::span<Copy>>& groups, TableBuilder& names) {
  const Table marked = names.table();
  std::set<const Copy*> left_out;
  apply_summaries(groups, marked, left_out);
  number_retries(groups, marked, left_out);
  std::erase_if(groups, [&](std::span<Copy> group) { return left_out.contains(group.data()); });
  for (const std::span<Copy> group : groups) {
    if (uint32_t& context = fields_of(group).context) context = without_marks(context, names);
  }
}

}  // namespace flakecast::model
