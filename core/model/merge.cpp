#include "model/merge.hpp"

#include <algorithm>
#include <flakecast/record_marks.hpp>
#include <map>
#include <tuple>
#include <unordered_set>

namespace flakecast::model {
namespace {

auto identity(const Copy& copy) {
  const Record& r = copy.fields;
  return std::tuple(r.repo, r.run_id, r.attempt, r.job);
}

/// How far along a job is. Between final outcomes it only breaks ties, in favour of keeping a failure.
int progress(Outcome outcome) {
  constexpr auto kOrder = std::to_array({outcome::unknown, outcome::queued, outcome::running, outcome::skipped,
                                         outcome::cancelled, outcome::pass, outcome::fail});
  return std::ranges::find(kOrder, outcome) - kOrder.begin();
}

auto trust(const Copy& copy) { return std::tuple(copy.standing, copy.fields.finished_at); }

/// Orders equally trusted copies by their content, so that the order of reading decides nothing.
bool wins_tie(const Record& a, const Record& b) {
  for (const auto& field : kTextFields) {
    if (a.*field.member != b.*field.member) return a.*field.member > b.*field.member;
  }
  const auto rest = [](const Record& r) {
    return std::tuple(r.pr, r.run_number, r.run_created_at, r.queued_at, r.started_at, r.duration_s,
                      progress(r.run_outcome), r.steps.count);
  };
  return rest(a) > rest(b);
}

bool more_trusted(const Copy& a, const Copy& b) {
  if (trust(a) != trust(b)) return trust(a) > trust(b);
  if (a.fields.outcome != b.fields.outcome) return progress(a.fields.outcome) > progress(b.fields.outcome);
  return wins_tie(a.fields, b.fields);
}

/// Splits copies that differ only in `job_id`. Those with none belong to the only named job, if there is just one.
void split_by_job_id(std::span<Copy> copies, std::vector<std::span<Copy>>& groups) {
  const Name last = copies.back().fields.job_id;
  const bool one_job =
      std::ranges::all_of(copies, [&](const Copy& c) { return !c.fields.job_id || c.fields.job_id == last; });
  for (auto first = copies.begin(); first != copies.end();) {
    const auto other = [&](const Copy& copy) { return copy.fields.job_id != first->fields.job_id; };
    const auto end = one_job ? copies.end() : std::find_if(first, copies.end(), other);
    std::sort(first, end, more_trusted);
    groups.emplace_back(first, end);
    first = end;
  }
}

template <class T>
void fill(T& known, T offered) {
  if (known == T{}) known = offered;
}

uint32_t merge_labels(std::span<const Copy> copies, uint32_t Record::* set, TableBuilder& into) {
  std::vector<std::pair<const Copy*, Label>> offers;
  for (const Copy& copy : copies) {
    for (const Label& label : into.table().labels(copy.fields.*set)) {
      // What is said of an outcome holds only for that copy's.
      if (&copy == copies.data() || into.text(label.key) != mark::outcome_from_reports.key)
        offers.emplace_back(&copy, label);
    }
  }
  std::ranges::sort(offers, std::greater(),
                    [](const auto& offer) { return std::tuple(trust(*offer.first), offer.second.value); });
  std::vector<Label> labels;
  labels.reserve(offers.size());
  for (const auto& offer : offers) labels.push_back(offer.second);
  return into.labels(std::move(labels));
}

/// What one copy says of one test.
struct TestCopy {
  const Copy* copy;
  std::vector<Result> tries;
};

bool fuller(const TestCopy& a, const TestCopy& b) {
  const auto rank = [](const TestCopy& said) { return std::tuple(said.tries.size(), trust(*said.copy)); };
  if (rank(a) != rank(b)) return rank(a) > rank(b);
  const auto content = [](const Result& r) {
    return std::tuple(progress(r.outcome), r.message, r.duration_s, r.location);
  };
  return std::ranges::lexicographical_compare(b.tries, a.tries, {}, content, content);
}

}  // namespace

int standing_of(const Table& table, const Record& record) {
  const int unfinished = progress(outcome::running);
  if (record.outcome == outcome::unknown && has_mark(table, record, mark::report_unreadable)) return unfinished + 2;
  if (record.outcome == outcome::pass && has_mark(table, record, mark::outcome_from_reports)) return unfinished + 1;
  return progress(record.outcome) <= unfinished ? progress(record.outcome) : unfinished + 3;
}

std::vector<std::span<Copy>> group_copies(std::vector<Copy>& copies) {
  std::ranges::sort(copies, {}, [](const Copy& copy) { return std::tuple(identity(copy), copy.fields.job_id); });
  std::vector<std::span<Copy>> groups;
  for (auto first = copies.begin(); first != copies.end();) {
    const auto end = std::find_if(first, copies.end(), [&](const Copy& c) { return identity(c) != identity(*first); });
    split_by_job_id({first, end}, groups);
    first = end;
  }
  return groups;
}

Record merge_fields(std::span<const Copy> copies, TableBuilder& into) {
  Record merged = copies.front().fields;
  if (copies.size() == 1) return merged;
  for (const Copy& copy : copies.subspan(1)) {
    const Record& other = copy.fields;
    for (const auto& field : kTextFields) fill(merged.*field.member, other.*field.member);
    for (const auto& field : kNumberFields) fill(merged.*field.member, other.*field.member);
    for (const auto& field : kTimeFields) fill(merged.*field.member, other.*field.member);
    fill(merged.publishes, other.publishes);
    fill(merged.duration_s, other.duration_s);
    if (!merged.steps.count) merged.steps = other.steps;
    if (progress(merged.run_outcome) < std::min(progress(other.run_outcome), progress(outcome::skipped))) {
      merged.run_outcome = other.run_outcome;
    }
  }
  // GitLab's source leaves a pipeline's name out on purpose, and `ingest` would put it back for some jobs only.
  const Record& first = copies.front().fields;
  if (has_mark(into.table(), first, mark::retried_as_new_job) &&
      has_mark(into.table(), copies.back().fields, mark::outcome_from_reports))
    merged.workflow = first.workflow;
  merged.labels = merge_labels(copies, &Record::labels, into);
  merged.context = merge_labels(copies, &Record::context, into);
  return merged;
}

std::vector<Result> merge_tests(std::span<const Copy> copies, const Table& from, Translator& translator) {
  std::map<TestId, std::vector<TestCopy>> by_test;
  for (const Copy& copy : copies) {
    const std::vector<Result> eventful = translator.results(*copy.original);
    const Array<TestId> roster = from.roster(*copy.original);
    const Array<float> durations = from.durations(*copy.original);
    for (uint32_t position = 0; position < roster.size(); ++position) {
      const TestId test = translator.test(roster[position]);
      const auto tries = std::ranges::equal_range(eventful, test, {}, &Result::test);
      TestCopy& said = by_test[test].emplace_back(TestCopy{&copy, {tries.begin(), tries.end()}});
      if (tries.empty()) said.tries.push_back({test, outcome::pass, 0, durations.empty() ? 0 : durations[position]});
    }
  }
  std::vector<Result> merged;
  for (auto& [test, offered] : by_test) {
    std::ranges::sort(offered, fuller);
    for (size_t index = 0; index < offered.front().tries.size(); ++index) {
      Result& result = merged.emplace_back(offered.front().tries[index]);
      for (const TestCopy& said : offered) {
        if (index >= said.tries.size() || said.tries[index].outcome != result.outcome) continue;
        fill(result.message, said.tries[index].message);
        fill(result.duration_s, said.tries[index].duration_s);
        fill(result.location, said.tries[index].location);
      }
    }
  }
  return merged;
}

std::vector<TestId> merge_orders(std::span<const Copy> copies, Translator& translator) {
  std::vector<std::vector<TestId>> orders;
  orders.reserve(copies.size());
  for (const Copy& copy : copies) orders.push_back(translator.run_order(*copy.original));
  std::ranges::sort(orders,
                    [](const auto& a, const auto& b) { return a.size() != b.size() ? a.size() > b.size() : a < b; });
  std::vector<TestId> merged;
  std::unordered_set<TestId> placed;
  for (const std::vector<TestId>& order : orders)
    std::ranges::copy_if(order, std::back_inserter(merged), [&](TestId test) { return placed.insert(test).second; });
  return merged;
}

}  // namespace flakecast::model
