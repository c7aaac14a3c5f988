#include "flat_rows.hpp"

#include <algorithm>
#include <utility>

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
    // Jobs tend to list as many tests as the last did.
    const size_t likely = rows_.empty() ? 0 : rows_.back().entries.size();
    rows_.emplace_back().entries.reserve(likely);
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

template <class Visit>
void FlatRows::Rows::for_each(Visit visit) const {
  auto next_unusual = unusual.begin();
  auto next_time = times.begin();
  Time time = 0;
  for (uint32_t position = 0; position < entries.size(); ++position) {
    if (next_time != times.end() && next_time->first == position) time = next_time++->second;
    if (next_unusual != unusual.end() && next_unusual->first == position) {
      visit(next_unusual++->second, time);
    } else {
      visit(Try{{entries[position].test, outcome::pass, 0, entries[position].duration_s}}, time);
    }
  }
}

void FlatRows::add(uint32_t record, const Try& test, Time time) {
  Rows& rows = rows_[record];
  const uint32_t position = rows.entries.size();
  if (rows.times.empty() || rows.times.back().second != time) rows.times.emplace_back(position, time);
  if (test.result.outcome != outcome::pass || test.result.message || test.number)
    rows.unusual.emplace_back(position, test);
  rows.entries.push_back({test.result.test, test.result.duration_s});
}

Record FlatRows::adopted(Record record, const Table& from) {
  for (const auto& field : kTextFields) record.*field.member = batch_.name(from.text(record.*field.member));
  for (const auto set : {&Record::labels, &Record::context}) {
    std::vector<Label> labels;
    for (const Label& label : from.labels(record.*set))
      labels.push_back({batch_.name(from.text(label.key)), batch_.name(from.text(label.value))});
    record.*set = batch_.labels(std::move(labels));
  }
  return record;
}

void FlatRows::take(FlatRows other) {
  const Table from = other.batch_.table();
  std::vector<TestId> tests;
  for (const Test& test : from.tests())
    tests.push_back(batch_.test(from.text(test.name), from.text(test.variant), from.text(test.file)));
  for (size_t index = 0; index < other.records_.size(); ++index) {
    Rows rows = std::move(other.rows_[index]);
    for (Rows::Entry& entry : rows.entries) entry.test = tests[entry.test];
    for (auto& [position, test] : rows.unusual) {
      test.result.test = tests[test.result.test];
      test.result.message = batch_.name(from.text(test.result.message));
    }
    const uint32_t record = record_for(adopted(other.records_[index], from));
    if (rows_[record].entries.empty()) {
      rows_[record] = std::move(rows);
    } else {
      rows.for_each([&](const Try& test, Time time) { add(record, test, time); });
    }
  }
}

/// Puts each test's tries in their order, and drops the copies.
void FlatRows::sort_tries(std::vector<TimedTry>& tries) const {
  const auto place = [&](const TimedTry& t) {
    const Result& result = t.test.result;
    return std::tuple(result.test, t.test.number, t.time, t.test.then_passed, -gravity(result.outcome),
                      batch_.text(result.message), result.duration_s);
  };
  std::ranges::sort(tries, {}, place);
  tries.erase(std::ranges::unique(tries, {}, place).begin(), tries.end());
}

const TableBuilder& FlatRows::finish() {
  std::vector<uint32_t> last_listed_in(batch_.table().tests().size(), kNone);
  std::vector<Result> results;
  for (uint32_t index = 0; index < records_.size(); ++index) {
    const Rows rows = std::move(rows_[index]);
    const bool repeats_a_test = std::ranges::any_of(rows.entries, [&](const Rows::Entry& entry) {
      return std::exchange(last_listed_in[entry.test], index) == index;
    });
    results.clear();
    if (repeats_a_test) {
      std::vector<TimedTry> tries;
      rows.for_each([&](const Try& test, Time time) { tries.push_back({test, time}); });
      sort_tries(tries);
      for (const TimedTry& timed : tries) append_results(timed.test, results);
    } else {
      rows.for_each([&](const Try& test, Time) { append_results(test, results); });
    }
    Record& record = records_[index];
    if (!record.outcome) record.outcome = outcome_from_tests(results);
    batch_.add(record, results);
  }
  return batch_;
}

}  // namespace flakecast::records
