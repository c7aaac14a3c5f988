#include "marks/marks.hpp"

#include <algorithm>
#include <flakecast/error.hpp>
#include <flakecast/test_names.hpp>
#include <flakecast/time.hpp>
#include <map>
#include <set>
#include <span>

namespace flakecast::marks {
namespace {

/// A mark on a job covers its shards, and it under any later name.
bool names_job(const Mark& mark, const History& history, RecordId id) {
  if (mark.job.empty() || mark.job == history.text(history.record(id).job)) return true;
  for (const Job* job = &history.job_of(id);; job = &history.jobs()[job->predecessor]) {
    if (mark.job == from_abi(job->name)) return true;
    if (job->predecessor == kNone || job->renamed_at > id) return false;
  }
}

bool covers_job(const Mark& mark, const History& history, RecordId id) {
  const Record& red = history.record(id);
  const auto fits = [&](const std::string& wanted, Name name) {
    return wanted.empty() || wanted == history.text(name);
  };
  return fits(mark.run, red.run_id) && names_job(mark, history, id) && fits(mark.repo, red.repo) &&
         (!mark.attempt || std::cmp_equal(mark.attempt, red.attempt)) && mark.is_in_force(time_of(red));
}

/// The failing tests of one red, by any name that they have had, with or without a random id.
class FailingTests {
 public:
  FailingTests(const History& history, RecordId red) : history_(history), red_(red) {
    for (const Array<Result> tries : failed_tests(history, history.record(red)))
      by_original_.emplace(history.original_of(red, tries.back().test), tries.back().test);
  }

  bool empty() const { return by_original_.empty(); }

  /// `variants` are those that have just this name.
  std::set<TestId> named(const std::string& name, std::span<const TestId> variants) {
    std::set<TestId> found;
    const auto add = [&](const auto& range) {
      for (auto entry = range.first; entry != range.second; ++entry) found.insert(entry->second);
    };
    for (const TestId variant : variants) add(by_original_.equal_range(history_.original_of(red_, variant)));
    if (name.find("…") != std::string::npos) add(without_their_ids().equal_range(name));
    return found;
  }

 private:
  const std::multimap<std::string, TestId>& without_their_ids() {
    if (without_ids_.empty()) {
      for (const auto& [original, test] : by_original_)
        without_ids_.emplace(without_ids(history_.text(history_.tests()[test].name)), test);
    }
    return without_ids_;
  }

  const History& history_;
  RecordId red_;
  std::multimap<TestId, TestId> by_original_;
  std::multimap<std::string, TestId> without_ids_;
};

std::vector<TestId> variants_of(const History& history, std::string_view name) {
  const Array<Test> tests = history.tests();
  std::vector<TestId> variants;
  for (const Test& test : std::ranges::equal_range(tests, history.find_name(name), {}, &Test::name))
    variants.push_back(&test - &tests.front());
  return variants;
}

void check_fix(const Mark& mark) {
  constexpr size_t kShortestCommit = 4;
  if (mark.test.empty() || !mark.run.empty() || !mark.job.empty() || mark.attempt)
    throw Error("only a test can be marked as fixed, and not in one run or job");
  if (mark.since || mark.until || mark.deadline)
    throw Error("a fix counts from its commit, and has no end or deadline");
  if (mark.fixed.size() < kShortestCommit || mark.fixed.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw Error(R"("{}" is no commit: give at least {} digits of its hash)", mark.fixed, kShortestCommit);
}

}  // namespace

Time end_of_mark(Time time, std::string_view text) {
  return time && time % kDay == 0 && text.find(':') == std::string_view::npos ? time + kDay : time;
}

void check_mark(const Mark& mark) {
  if (mark.run.empty() && mark.job.empty() && mark.test.empty()) throw Error("a mark must name a run, a job or a test");
  if (!mark.link.empty() && !mark.link.starts_with("https://") && !mark.link.starts_with("http://"))
    throw Error("the link must start with https:// or http://");
  if (mark.is_fix()) {
    check_fix(mark);
    return;
  }
  if (!mark.quarantines() && (!mark.owner.empty() || !mark.link.empty() || mark.deadline))
    throw Error("an owner, a link and a deadline are for a test that is marked as flaky in every run");
  if (!mark.test.empty() && !is_cause_of_failure(mark.cause)) {
    throw Error("a test can be broken, inherited, flaky or infra, but only a job can be {}", to_string(mark.cause));
  }
  if (mark.until && mark.until <= mark.since) throw Error("the mark ends before it starts");
}

model::Overrides overrides_from(const std::vector<Mark>& marks, const History& history) {
  std::vector<std::vector<TestId>> variants;
  variants.reserve(marks.size());
  for (const Mark& mark : marks) variants.push_back(variants_of(history, mark.test));
  model::Overrides overrides;
  for (RecordId id = 0; !marks.empty() && id < history.records().size(); ++id) {
    if (!is_red(history.record(id))) continue;
    FailingTests failing(history, id);
    for (size_t at = 0; at < marks.size(); ++at) {
      const Mark& mark = marks[at];
      if (mark.is_fix() || (!mark.test.empty() && failing.empty()) || !covers_job(mark, history, id)) continue;
      if (mark.test.empty()) {
        // To call a job flaky says nothing of the tests that it may fail.
        const bool would_excuse_tests = mark.run.empty() && mark.cause != cause::broken && !failing.empty();
        if (!would_excuse_tests)
          overrides[id].push_back({mark.cause, kNone, describe(mark), !mark.run.empty(), mark.job.empty()});
        continue;
      }
      for (const TestId test : failing.named(mark.test, variants[at]))
        overrides[id].push_back({mark.cause, test, describe(mark), !mark.run.empty()});
    }
  }
  return overrides;
}

std::string describe(const Mark& mark) {
  const std::string& what = !mark.test.empty() ? mark.test : mark.job;
  const std::string subject =
      mark.run.empty() ? what : fmt::format("{}{}run {}", what, what.empty() ? "" : " in ", mark.run);
  std::string reason = fmt::format("{} is marked as {}", subject, to_string(mark.cause));
  if (mark.is_fix()) reason = fmt::format("{} is marked as fixed by {}", what, mark.fixed);
  if (mark.until) reason += " until " + format_minute(mark.until);
  return mark.note.empty() ? reason : fmt::format("{}: {}", reason, mark.note);
}

}  // namespace flakecast::marks
