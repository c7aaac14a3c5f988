#include "stretches.hpp"

#include <algorithm>
#include <flakecast/timelines.hpp>
#include <set>

namespace flakecast::breakage {
namespace {

/// A change may pass because it holds the fix, so it takes several to show that the trunk is fixed.
constexpr size_t kChangesToShowFix = 3;
/// Or this many green runs of the trunk show that the test or job has gone.
constexpr size_t kRunsToBeGone = 5;
constexpr size_t kFurthestBack = 2000;

struct TrunkFailure {
  RecordId record;
  uint32_t test;  ///< its place among the record's test verdicts; kNone for the job's own verdict
};

struct TestOrJob {
  uint32_t line;
  TestId test;
  uint32_t family;  ///< where there is no test

  auto operator<=>(const TestOrJob&) const = default;
};

bool blames_trunk(Cause named, const Weights& weights) {
  return (named == cause::inherited || named == cause::broken) && weights.trunk > weights.change;
}

std::map<TestOrJob, std::vector<TrunkFailure>> gather_trunk_failures(const History& history) {
  std::map<TestOrJob, std::vector<TrunkFailure>> blamed;
  for (const Verdict& verdict : history.verdicts()) {
    const uint32_t line = history.revision_of(verdict.record).line;
    if (verdict.tests.count == 0 && blames_trunk(verdict.cause, verdict.weights)) {
      blamed[{line, kNone, history.series_of(verdict.record).family}].push_back({verdict.record, kNone});
    }
    const Array<TestVerdict> tests = history.tests_of(verdict);
    auto next = blamed.end();  // tests mostly come in the order of the map
    for (uint32_t place = 0; place < tests.size(); ++place) {
      if (!blames_trunk(tests[place].cause, tests[place].weights)) continue;
      const auto entry = blamed.try_emplace(next, {line, history.original_of(verdict.record, tests[place].test), 0});
      entry->second.push_back({verdict.record, place});
      next = std::next(entry);
    }
  }
  return blamed;
}

/// Failures come in ascending order of revision.
void add_failure(const History& history, const TrunkFailure& blame, Stretch& stretch) {
  const Verdict& job = *history.verdict_of(blame.record);
  const TestVerdict* test = blame.test == kNone ? nullptr : &history.tests_of(job)[blame.test];
  stretch.reds.push_back(blame.record);
  stretch.texts.push_back(test ? &test->text : &job.text);
  const uint32_t revision = history.links(blame.record).revision;
  if (!stretch.revisions.empty() && stretch.revisions.back() == revision) return;
  stretch.revisions.push_back(revision);
  stretch.weight += (test ? test->weights : job.weights).trunk;
}

/// Looks through the revisions of a line for passes of a test or job where it failed.
class PassFinder {
 public:
  /// `test_passes` holds the test's passes, ascending; for a job it is empty.
  PassFinder(const History& history, const TestOrJob& broken, std::span<const Trial> test_passes)
      : history_(history), broken_(broken), test_passes_(test_passes) {}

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
      if (const RecordId pass = pass_in(before - back); pass != kNone && is_on_trunk(history_, pass)) return pass;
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
    return std::ranges::any_of(std::ranges::equal_range(test_passes_, id, {}, &Trial::record), [&](const Trial& pass) {
      return whole_jobs_.contains(pass.job) || whole_jobs_.contains(history_.jobs()[pass.job].predecessor);
    });
  }

  RecordId pass_in(uint32_t index, RecordId from = 0) const {
    const Revision& revision = history_.revisions()[index];
    if (revision.line != broken_.line) return kNone;
    for (const RecordId id : history_.records_of(revision)) {
      if (id < from) continue;
      if (broken_.test == kNone ? is_watched(id) && history_.record(id).outcome == outcome::pass : has_test_pass(id))
        return id;
    }
    return kNone;
  }

  const History& history_;
  TestOrJob broken_;
  std::span<const Trial> test_passes_;
  std::set<uint32_t> jobs_;        ///< as series
  std::set<uint32_t> whole_jobs_;  ///< with all their shards
};

}  // namespace

std::vector<Stretch> find_stretches(const History& history) {
  std::vector<Stretch> stretches;
  std::optional<TestTimelines> timelines;
  const auto revision_of = [&](const TrunkFailure& blame) { return history.links(blame.record).revision; };
  for (auto& [broken, blames] : gather_trunk_failures(history)) {
    if (!std::ranges::is_sorted(blames, {}, revision_of)) std::ranges::stable_sort(blames, {}, revision_of);
    std::vector<Trial> test_passes;
    std::string name;
    if (broken.test != kNone) {
      if (!timelines) timelines.emplace(history);
      const TestKey key = test_key(history, blames.front().record, broken.test);
      test_passes = timelines->trials(key);
      std::erase_if(test_passes, [](const Trial& trial) { return trial.failed && !trial.recovered; });
      name = timelines->name(key);
    }
    for (auto next = blames.begin(); next != blames.end();) {
      Stretch& stretch = stretches.emplace_back();
      stretch.line = broken.line;
      stretch.test = broken.test;
      stretch.name = name;
      PassFinder passes(history, broken, test_passes);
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
