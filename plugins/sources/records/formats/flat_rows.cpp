#include "flat_rows.hpp"

#include <algorithm>

namespace flakecast::records {
namespace {

/// Where rows disagree on an outcome, the one that ranks higher stays.
int gravity(Outcome outcome) {
  constexpr auto kOrder = std::to_array({outcome::unknown, outcome::queued, outcome::running, outcome::skipped,
                                         outcome::pass, outcome::cancelled, outcome::fail});
  return std::ranges::find(kOrder, outcome) - kOrder.begin();
}

Time earliest_known(Time a, Time b) { return a && b ? std::min(a, b) : std::max(a, b); }

}  // namespace

FlatRows::Identity FlatRows::identity_of(const Record& r) {
  const int64_t attempt = std::max(r.attempt, 1U);
  if (r.run_id) return {r.repo, r.run_id, attempt, r.job, r.job_id};
  const Time moment = r.run_number ? 0 : r.run_created_at ? r.run_created_at : time_of(r);
  return {r.repo,   0,        attempt, r.job,    r.job_id, r.workflow,   r.component,
          r.branch, r.commit, r.tree,  r.labels, r.pr,     r.run_number, moment};
}

uint32_t FlatRows::record_for(const Record& fields) {
  const auto [found, added] = by_identity_.try_emplace(identity_of(fields), records_.size());
  if (added) {
    records_.push_back(fields);
    tries_.emplace_back();
  } else {
    absorb(records_[found->second], fields);
  }
  return found->second;
}

void FlatRows::absorb(Record& into, const Record& row) {
  for (const auto& field : kTextFields) {
    if (batch_.text(row.*field.member) > batch_.text(into.*field.member)) into.*field.member = row.*field.member;
  }
  for (const auto& field : kNumberFields) into.*field.member = std::max(into.*field.member, row.*field.member);
  for (const auto member : {&Record::run_created_at, &Record::queued_at, &Record::started_at}) {
    into.*member = earliest_known(into.*member, row.*member);
  }
  into.finished_at = std::max(into.finished_at, row.finished_at);
  into.duration_s = std::max(into.duration_s, row.duration_s);
  into.publishes |= row.publishes;
  into.outcome = std::ranges::max(into.outcome, row.outcome, {}, gravity);
  into.run_outcome = std::ranges::max(into.run_outcome, row.run_outcome, {}, gravity);
  into.labels = united(into.labels, row.labels);
  into.context = united(into.context, row.context);
}

uint32_t FlatRows::united(uint32_t labels, uint32_t others) {
  if (labels == others) return labels;
  std::vector<Label> all;
  for (const uint32_t set : {labels, others}) std::ranges::copy(batch_.table().labels(set), std::back_inserter(all));
  std::ranges::sort(all, {}, [&](const Label& label) { return batch_.text(label.value); });
  return batch_.labels(std::move(all));
}

std::vector<Result> FlatRows::in_order(std::vector<TimedTry> tries) const {
  const auto place = [&](const TimedTry& t) {
    const Result& result = t.test.result;
    return std::tuple(t.test.number, t.time, t.test.then_passed, -gravity(result.outcome), batch_.text(result.message),
                      result.duration_s);
  };
  const auto before = [&](const TimedTry& a, const TimedTry& b) {
    return a.test.result.test != b.test.result.test ? a.test.result.test < b.test.result.test : place(a) < place(b);
  };
  if (!std::ranges::is_sorted(tries, before)) std::ranges::sort(tries, before);
  std::vector<Result> results;
  results.reserve(tries.size());
  for (size_t index = 0; index < tries.size(); ++index) {
    const bool is_copy = index > 0 && !before(tries[index - 1], tries[index]);
    if (!is_copy) append_results(tries[index].test, results);
  }
  return results;
}

const TableBuilder& FlatRows::finish() {
  for (size_t index = 0; index < records_.size(); ++index) {
    Record& record = records_[index];
    const std::vector<Result> results = in_order(std::move(tries_[index]));
    if (!record.outcome) record.outcome = outcome_from_tests(results);
    batch_.add(record, results);
  }
  return batch_;
}

}  // namespace flakecast::records
