#include <algorithm>
#include <flakecast/queries.hpp>

namespace flakecast {
namespace {

const Result* last_failed_try(Array<Result> tries) {
  const Result* failed = nullptr;
  for (const Result& attempt : tries) {
    if (attempt.outcome == outcome::fail) failed = &attempt;
  }
  return failed;
}

/// `own` is a slice of the record's results: the tries of one test.
bool subtest_explains(const Table& table, const Record& record, Array<Result> own) {
  const Array<Result> results = table.results(record);
  const Result* failed = last_failed_try(own);
  if (!failed) return false;
  const TestId test = failed->test;
  const std::string_view name = table.text(table.tests()[test].name);
  const std::string_view message = table.text(failed->message);
  const auto name_of = [&](const Result& result) { return table.text(table.tests()[result.test].name); };
  // Tests ascend by name, so those that start with this one's follow it.
  if (own.end() == results.end() || !name_of(*own.end()).starts_with(name)) return false;
  const std::string prefix = std::string(name) + '/';
  for (auto next = std::ranges::lower_bound(own.end(), results.end(), std::string_view(prefix), {}, name_of);
       next != results.end() && name_of(*next).starts_with(prefix); ++next) {
    const std::string_view subtest = name_of(*next).substr(name.size());
    const bool explains =
        table.tests()[next->test].variant == table.tests()[test].variant && next->outcome == outcome::fail &&
        (own.back().outcome != outcome::fail || table.outcome_of(record, next->test) == outcome::fail);
    if (explains &&
        (message.empty() || failed->message == next->message || message.find(subtest) != std::string_view::npos))
      return true;
  }
  return false;
}

std::vector<Array<Result>> tests_that_failed_and_ended(const Table& table, const Record& record, Outcome ending) {
  std::vector<Array<Result>> found;
  table.for_each_eventful_test(record, [&](Array<Result> tries) {
    if (tries.back().outcome == ending && last_failed_try(tries) && !subtest_explains(table, record, tries))
      found.push_back(tries);
  });
  return found;
}

bool is_later_attempt(const History& history, RecordId earlier, RecordId later) {
  return history.links(later).run == history.links(earlier).run &&
         history.record(later).attempt > history.record(earlier).attempt;
}

}  // namespace

bool passed_on_same_code(const History& history, RecordId id) {
  return std::ranges::any_of(history.records_of(history.sequence_of(id)),
                             [&](RecordId other) { return history.record(other).outcome == outcome::pass; });
}

RecordId next_try(const History& history, RecordId id) {
  const Array<RecordId> tries = history.records_of(history.sequence_of(id));
  const auto next = std::ranges::upper_bound(tries, id);
  return next == tries.end() ? kNone : *next;
}

RecordId rerun_of(const History& history, RecordId id) {
  const Array<RecordId> tries = history.records_of(history.sequence_of(id));
  const auto found = std::find_if(std::ranges::upper_bound(tries, id), tries.end(),
                                  [&](RecordId other) { return is_later_attempt(history, id, other); });
  return found == tries.end() ? kNone : *found;
}

RecordId rerun_from(const History& history, RecordId id) {
  const Array<RecordId> tries = history.records_of(history.sequence_of(id));
  for (auto other = std::ranges::lower_bound(tries, id); history.record(id).attempt > 1 && other != tries.begin();) {
    if (is_later_attempt(history, *--other, id)) return *other;
  }
  return kNone;
}

std::optional<bool> rerun_passed(const History& history, RecordId id) {
  const RecordId rerun = rerun_of(history, id);
  if (rerun == kNone || !is_decided(history.record(rerun))) return std::nullopt;
  return history.record(rerun).outcome == outcome::pass;
}

bool is_replaced(const History& history, RecordId id) {
  const Record& record = history.record(id);
  return std::ranges::any_of(history.records_of(history.run_of(id)), [&](RecordId other) {
    const Record& later = history.record(other);
    return later.attempt > record.attempt &&
           (!record.job || history.links(other).sequence == history.links(id).sequence ||
            (!later.job && later.outcome == outcome::pass));
  });
}

Lane lane_of(const History& history, RecordId id) {
  const RecordId first = history.records_of(history.run_of(id)).front();
  const Revision& revision = history.revision_of(first);
  const bool on_trunk = revision.place == place::trunk;
  return {history.record(first).repo, history.record(first).workflow, on_trunk,
          on_trunk ? revision.line : revision.change};
}

bool fails_through_subtest(const Table& table, const Record& record, TestId test) {
  return subtest_explains(table, record, table.tries(record, test));
}

std::vector<Array<Result>> failed_tests(const Table& table, const Record& record) {
  return tests_that_failed_and_ended(table, record, outcome::fail);
}

std::vector<Array<Result>> recovered_tests(const Table& table, const Record& record) {
  return tests_that_failed_and_ended(table, record, outcome::pass);
}

}  // namespace flakecast
