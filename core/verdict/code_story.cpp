#include "verdict/code_story.hpp"

#include <algorithm>
#include <flakecast/stats.hpp>
#include <utility>

#include "verdict/revision_reader.hpp"

namespace flakecast {
namespace {

constexpr size_t kMostRevisions = 24;
constexpr size_t kMostOwnCommits = 3;
constexpr size_t kMostCompanions = 3;
/// A walk ends where passes have made a fault that reaches so far this unlikely.
constexpr double kFaintest = 1e-4;

/// The revisions on one side of the red, nearest first, for a fault on its platform alone and for one on all.
struct Walk {
  std::vector<stats::Step> narrow, wide;
  bool any_alike = false, any_unlike = false;
  double reach = 1;  ///< how likely it still is that a fault reaches this far
  double stays = 1;  ///< that a fault has lasted since the last revision that ran on the red's own platform
};

class CodeInquiry {
 public:
  CodeInquiry(const Inquiry& inquiry, const Symptom& symptom, CodePriors priors, Facts& facts)
      : inquiry_(inquiry),
        history_(inquiry.history()),
        symptom_(symptom),
        reader_(inquiry, symptom),
        priors_(priors),
        facts_(facts),
        base_(inquiry.casebook.base_revision(inquiry.record(), inquiry.horizon)) {}

  CodeStory weigh() {
    const Reading own = reader_.read(inquiry_.links().revision);
    facts_.retries_passed = own.passed_here;
    facts_.retries_failed = own.failed_here;
    facts_.platforms_passed = own.passed_elsewhere;
    facts_.platforms_failed = own.failed_elsewhere;

    const Walk before = walk(-1);
    const Walk after = walk(1);
    const auto [narrow, narrow_start] = trunk_odds(before.narrow, after.narrow, prior::kOnePlatformOnly);
    const auto [wide, wide_start] = trunk_odds(before.wide, after.wide, 1 - prior::kOnePlatformOnly);
    const double broken_trunk = narrow * own.here + wide * own.everywhere();
    const double starts_here = narrow_start * own.here + wide_start * own.everywhere();
    const bool unlike = (before.any_unlike || after.any_unlike) && !before.any_alike && !after.any_alike;
    const double change = change_odds();
    CodeStory story{change * (own.anyhow() + broken_trunk) + starts_here,
                    broken_trunk * (unlike ? prior::kLooksDifferent : 1), narrow + wide};
    if (symptom_.test == kNone) add_shared_faults(own.anyhow(), story);
    return story;
  }

 private:
  /// A compile error fails many different jobs at once, in whichever pools they run.
  void add_shared_faults(double own_evidence, CodeStory& story) {
    std::vector<const Case*> others;
    for (const RecordId id : history_.records_of(inquiry_.revision())) {
      const Case* other = inquiry_.horizon.shows(id) ? inquiry_.casebook.case_of(id) : nullptr;
      const bool is_twin = history_.series_of(id).family == history_.series_of(inquiry_.red.record).family;
      if (other && other->weighed && !is_twin && other->own_change + other->own_trunk > 0.3) others.push_back(other);
    }
    std::ranges::stable_sort(others, std::greater(),
                             [](const Case* other) { return other->own_change + other->own_trunk; });
    for (const Case* other : std::span(others).first(std::min(others.size(), kMostCompanions))) {
      const double spread = chance_of_spreading(*other) * own_evidence;
      story.shared_change = std::max(story.shared_change, other->own_change * spread);
      story.shared_trunk = std::max(story.shared_trunk, other->own_trunk * spread);
    }
    if (story.shared_change + story.shared_trunk > priors_.change) facts_.other_jobs_failed = others.size();
  }

  /// How often a fault in the code that failed the other job has failed this one too, beyond coincidence.
  double chance_of_spreading(const Case& other) const {
    double both = 0;
    double faults = 0;
    for (const Subject::Failure& failure :
         failures_around(inquiry_, inquiry_.casebook.subject(other.symptoms.front()), kMostRevisions)) {
      if (!failure.symptom || history_.revision_of(failure.record).change == inquiry_.revision().change) continue;
      const double weight = code_weight(failure.symptom->weights);
      const Reading reading = weight > 0.5 ? reader_.read(history_.links(failure.record).revision) : Reading();
      faults += reading.seen_here() ? weight : 0;
      both += reading.failed_here && !reading.passed_here ? weight : 0;
    }
    return std::max(0.0, prior::kReachesAnotherJob.after(both, faults) - priors_.change - priors_.chance);
  }

  /// A mistake often outlives a commit or two of its change.
  double change_odds() {
    const Place where = inquiry_.revision().place;
    if (where == place::trunk) return 0;
    const double start = priors_.change * (where == place::change ? 1 : prior::kQueuedChangeShare);
    const auto commits = inquiry_.casebook.revisions_of(inquiry_.revision().change);
    const ptrdiff_t own = std::ranges::lower_bound(commits, inquiry_.links().revision) - commits.begin();
    double odds = start;
    for (const int direction : {-1, 1}) {
      std::vector<stats::Step> steps;
      for (ptrdiff_t at = own + direction; at >= 0 && at < std::ssize(commits) && steps.size() < kMostOwnCommits;
           at += direction) {
        const Reading reading = reader_.read(commits[at]);
        if (!reading.seen()) continue;
        steps.push_back({reading.net(reading.anyhow(), reading.failure ? reading.failure->trunk_odds : 0),
                         prior::kNextCommitFixes});
        if (steps.size() == 1 && reading.failure && reading.anyhow() > 1) ++facts_.own_commits_failed;
      }
      odds *= stats::fault_evidence(steps, start);
    }
    return odds;
  }

  /// The trunk breaks and mends with its own commits, and seldom in between.
  static double chance_of_boundary(Time gap, Place later) {
    const double share = static_cast<double>(gap) / prior::kBreakageLasts;
    return std::min(0.5, later == place::change ? 0.004 + 0.15 * share : 0.08 + share);
  }

  /// Adds a revision to the walk; false if it says nothing.
  bool visit(Walk& walk, const Revision& revision, const Reading& reading, double leave) {
    if (!reading.seen() || (revision.change == inquiry_.revision().change && reading.failure)) return false;
    const double own_odds = own_odds_of(revision, reading);
    walk.wide.push_back({reading.net(reading.everywhere(), own_odds), leave});
    walk.stays *= 1 - leave;
    if (reading.seen_here()) {
      const double ratio = reading.failed_here ? reading.net(reading.here, own_odds) : reading.here;
      walk.narrow.push_back({ratio, std::min(0.9, 1 - std::exchange(walk.stays, 1))});
    }
    walk.reach = std::min(
        1.0, walk.reach * std::max(walk.wide.back().ratio, reading.seen_here() ? walk.narrow.back().ratio : 0.5));
    if (reading.failure && reading.anyhow() > 1 && walk.reach >= 1) {
      (reading.alike ? walk.any_alike : walk.any_unlike) = true;
      ++facts_.others_failed;
      facts_.trunk_failed += revision.place == place::trunk;
    }
    return true;
  }

  Walk walk(int direction) {
    Walk result;
    const Revision* previous = &inquiry_.revision();
    // A known base is the nearest neighbour, whenever it was built.
    const bool from_base =
        direction < 0 && base_ != kNone && visit(result, history_.revisions()[base_], reader_.read(base_), 0.004);
    if (from_base) previous = &history_.revisions()[base_];

    const ptrdiff_t start = reader_.stop_at(from_base ? base_ : inquiry_.links().revision);
    const uint32_t line = previous->line;
    for (ptrdiff_t at = start + std::min(direction, 0); at >= 0 && at < std::ssize(reader_.stops()); at += direction) {
      const Suite::Stop& stop = reader_.stops()[at];
      const Revision& revision = history_.revisions()[stop.revision];
      if (stop.line != line || revision.created_at > inquiry_.horizon.now || result.wide.size() >= kMostRevisions ||
          result.reach < kFaintest)
        break;
      if (stop.revision == inquiry_.links().revision) continue;
      const double leave = chance_of_boundary(std::abs(revision.created_at - previous->created_at),
                                              (direction < 0 ? previous : &revision)->place);
      if (visit(result, revision, reader_.read(stop), leave)) previous = &revision;
    }
    return result;
  }

  /// The odds that a revision has such a fault of its own. They are high if its change has already shown one.
  double own_odds_of(const Revision& revision, const Reading& reading) {
    if (!reading.failure || revision.place == place::trunk) return 0;
    if (std::ranges::find(changes_seen_, revision.change) != changes_seen_.end()) return 1 - prior::kNextCommitFixes;
    changes_seen_.push_back(revision.change);
    return reading.failure->change_prior * (revision.place == place::change ? 1 : prior::kQueuedChangeShare);
  }

  /// The odds of a broken trunk here. For a change, the second is the part in which the fault first shows in it,
  /// so that it is the culprit and no heir; the first is the rest.
  std::pair<double, double> trunk_odds(const std::vector<stats::Step>& before, const std::vector<stats::Step>& after,
                                       double share) const {
    const double odds = share * priors_.trunk * stats::fault_evidence(after, share * priors_.trunk);
    const double evidence = stats::fault_evidence(before, share * priors_.trunk);
    if (const Place where = inquiry_.revision().place; where != place::queue && where != place::change)
      return {odds * evidence, 0};
    const double starting = before.empty() ? evidence : std::min(evidence, before.front().leave);
    return {odds * (evidence - starting), odds * starting};
  }

  const Inquiry& inquiry_;
  const History& history_;
  const Symptom& symptom_;
  RevisionReader reader_;
  CodePriors priors_;
  Facts& facts_;
  uint32_t base_;
  std::vector<uint32_t> changes_seen_;
};

}  // namespace

CodeStory weigh_code(const Inquiry& inquiry, const Symptom& symptom, CodePriors priors, Facts& facts) {
  return CodeInquiry(inquiry, symptom, priors, facts).weigh();
}

}  // namespace flakecast
