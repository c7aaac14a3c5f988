#include "stretches.hpp"

#include <algorithm>
#include <flakecast/timelines.hpp>
#include <set>
#include <utility>

namespace flakecast::breakage {
namespace {

/// A change may pass because it holds the fix, so it takes several to show that the trunk is fixed.
constexpr size_t kChangesToShowFix = 3;
/// Or this many green runs of the trunk show that the test or job has gone.
constexpr size_t kRunsToBeGone = 5;
constexpr size_t kFurthestBack = 2000;

struct TrunkFailure {
  RecordId record;
  float weight;  ///< of the trunk
};

struct TestOrJob {
  uint32_t line;
  TestId test;
  uint32_t family;  ///< where there is no test

  auto operator<=>(const TestOrJob&) const = default;
};

/// Calls `visit(test, verdict)` for each failing test of a red that blames the trunk, by the test's first name; or,
/// with kNone, for a job that names none.
template <class Visit>
void for_each_trunk_failure(const History& history, const Verdict& job, Visit visit) {
  const auto blames_trunk = [](const auto& verdict) {
    return (verdict.cause == cause::inherited || verdict.cause == cause::broken) &&
           verdict.weights.trunk > verdict.weights.change;
  };
  if (job.tests.count == 0 && blames_trunk(job)) visit(kNone, job);
  for (const TestVerdict& test : history.tests_of(job)) {
    if (blames_trunk(test)) visit(history.original_of(job.record, test.test), test);
  }
}

std::map<TestOrJob, std::vector<TrunkFailure>> gather_trunk_failures(const History& history) {
  std::map<TestOrJob, std::vector<TrunkFailure>> blamed;
  for (const Verdict& job : history.verdicts()) {
    const uint32_t line = history.revision_of(job.record).line;
    auto next = blamed.end();  // tests mostly come in the order of the map
    for_each_trunk_failure(history, job, [&](TestId test, const auto& verdict) {
      const auto entry =
          blamed.try_emplace(next, {line, test, test == kNone ? history.series_of(job.record).family : 0});
      entry->second.push_back({job.record, verdict.weights.trunk});
      next = std::next(entry);
    });
  }
  return blamed;
}

/// Failures come in ascending order of revision.
void add_failure(const History& history, const TrunkFailure& blame, Stretch& stretch) {
  stretch.reds.push_back(blame.record);
  const uint32_t revision = history.links(blame.record).revision;
  if (!stretch.revisions.empty() && stretch.revisions.back() == revision) return;
  stretch.revisions.push_back(revision);
  stretch.weight += blame.weight;
}

/// Looks through the revisions of a line for passes of a test or job where it failed.
class PassFinder {
 public:
  /// `timelines` and `test` matter only if a test is broken.
  PassFinder(const History& history, const TestOrJob& broken, const TestTimelines* timelines, const TestKey& test)
      : history_(history), broken_(broken), timelines_(timelines), test_(test) {}

  void add_series_of(RecordId red) {
    jobs_.insert(history_.links(red).series);
    whole_jobs_.insert(history_.job_run_of(red).job);
  }

  /// The pass after revision `first` and before `end` that shows the trunk to be fixed; kNone if there is none.
  RecordId fixing_pass(uint32_t first, uint32_t end) const {
    std::set<uint32_t> changes;
    size_t absences = 0;
    for (uint32_t revision = first + 1; revision < end; ++revision) {
      const RecordId pass = pass_in(revision);
      if (const RecordId without = pass == kNone ? green_without(revision) : kNone;
          without != kNone && ++absences == kRunsToBeGone)
        return without;
      if (pass != kNone && shows_fix(pass, changes)) return pass;
    }
    return kNone;
  }

  /// The same among the re-runs of the stretch's own revisions since its last red: a cause outside the code has gone.
  RecordId fixing_rerun(const Stretch& stretch) const {
    const RecordId last_red = std::ranges::max(stretch.reds);
    std::set<RecordId> passes;
    for (const uint32_t revision : stretch.revisions) {
      if (const RecordId pass = pass_in(revision, last_red + 1); pass != kNone) passes.insert(pass);
    }
    std::set<uint32_t> changes;
    for (const RecordId pass : passes) {
      if (shows_fix(pass, changes)) return pass;
    }
    return kNone;
  }

  RecordId last_good(uint32_t before) const {
    for (uint32_t back = 1; back <= before && back < kFurthestBack; ++back) {
      if (!is_on_trunk(history_, history_.records_of(history_.revisions()[before - back]).front())) continue;
      if (const RecordId pass = pass_in(before - back); pass != kNone) return pass;
    }
    return kNone;
  }

 private:
  /// Adds the pass to the `changes` that have passed. True if it is on the trunk, or they are now enough.
  bool shows_fix(RecordId pass, std::set<uint32_t>& changes) const {
    changes.insert(history_.revision_of(pass).change);
    return is_on_trunk(history_, pass) || changes.size() >= kChangesToShowFix;
  }

  bool is_watched(RecordId id) const {
    const Record& record = history_.record(history_.series_of(id).first);
    // A job goes on under a new name, and a green run that names no jobs speaks for them all.
    return jobs_.contains(history_.links(id).series) || jobs_.contains(history_.series_of(id).predecessor) ||
           (!record.job && std::ranges::any_of(jobs_, [&](uint32_t series) {
             const Record& job = history_.record(history_.series()[series].first);
             return job.workflow == record.workflow && job.labels == record.labels;
           }));
  }

  /// A record of this trunk revision, if the broken workflow ran there and had no red; else kNone.
  RecordId green_without(uint32_t index) const {
    const Revision& revision = history_.revisions()[index];
    if (revision.line != broken_.line) return kNone;
    const Name workflow = history_.record(history_.series()[*jobs_.begin()].first).workflow;
    RecordId found = kNone;
    for (const RecordId id : history_.records_of(revision)) {
      if (history_.record(id).workflow != workflow || !is_on_trunk(history_, id)) continue;
      if (history_.record(id).outcome != outcome::pass && history_.record(id).outcome != outcome::skipped) return kNone;
      found = id;
    }
    return found;
  }

  bool has_test_pass(RecordId id) const {
    return std::ranges::any_of(timelines_->sites(test_), [&](const TestRuns::Site& site) {
      return (whole_jobs_.contains(site.job) || whole_jobs_.contains(history_.jobs()[site.job].predecessor)) &&
             timelines_->passed_in(id, site, test_);
    });
  }

  RecordId pass_in(uint32_t index, RecordId from = 0) const {
    const Revision& revision = history_.revisions()[index];
    if (revision.line != broken_.line) return kNone;
    for (const RecordId id : history_.records_of(revision)) {
      if (id < from) continue;
      if (broken_.test == kNone ? history_.record(id).outcome == outcome::pass && is_watched(id) : has_test_pass(id))
        return id;
    }
    return kNone;
  }

  const History& history_;
  TestOrJob broken_;
  const TestTimelines* timelines_;
  TestKey test_;
  std::set<uint32_t> jobs_;        ///< as series
  std::set<uint32_t> whole_jobs_;  ///< with all their shards
};

}  // namespace

std::vector<FailureText> texts_of(const History& history, const Stretch& stretch) {
  std::vector<FailureText> texts;
  for (RecordId last = kNone; const RecordId red : stretch.reds) {
    // A red is listed once for each of its tests that has this first name.
    if (red == std::exchange(last, red)) continue;
    for_each_trunk_failure(history, *history.verdict_of(red), [&](TestId test, const auto& verdict) {
      if (test == stretch.test) texts.push_back(verdict.text);
    });
  }
  return texts;
}

std::vector<Stretch> find_stretches(const History& history) {
  std::vector<Stretch> stretches;
  std::optional<TestTimelines> timelines;
  const auto revision_of = [&](const TrunkFailure& blame) { return history.links(blame.record).revision; };
  for (auto& [broken, blames] : gather_trunk_failures(history)) {
    if (!std::ranges::is_sorted(blames, {}, revision_of)) std::ranges::stable_sort(blames, {}, revision_of);
    TestKey key{};
    std::string name;
    if (broken.test != kNone) {
      if (!timelines) timelines.emplace(history);
      key = test_key(history, blames.front().record, broken.test);
      name = timelines->name(key);
    }
    for (auto next = blames.begin(); next != blames.end();) {
      Stretch& stretch = stretches.emplace_back();
      stretch.line = broken.line;
      stretch.test = broken.test;
      stretch.name = name;
      PassFinder passes(history, broken, timelines ? &*timelines : nullptr, key);
      do {
        const TrunkFailure& blame = *next++;
        passes.add_series_of(blame.record);
        add_failure(history, blame, stretch);
        stretch.fixed_by = passes.fixing_pass(revision_of(blame),
                                              next == blames.end() ? history.revisions().size() : revision_of(*next));
      } while (next != blames.end() && stretch.fixed_by == kNone);
      if (stretch.fixed_by == kNone) stretch.fixed_by = passes.fixing_rerun(stretch);
      stretch.last_good = passes.last_good(stretch.revisions.front());
    }
    blames = std::vector<TrunkFailure>();  // the stretches reuse its memory
  }
  std::ranges::stable_sort(stretches, std::greater(), [](const Stretch& stretch) { return stretch.revisions.size(); });
  return stretches;
}

}  // namespace flakecast::breakage
