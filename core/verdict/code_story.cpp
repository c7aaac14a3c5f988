#include "verdict/code_story.hpp"

#include <algorithm>
#include <flakecast/stats.hpp>
#include <utility>

#include "verdict/priors.hpp"

namespace flakecast {
namespace {

constexpr size_t kMostRevisions = 24;
constexpr size_t kMostOwnCommits = 3;
constexpr size_t kMostCompanions = 3;
/// A walk ends where passes have made a fault that reaches so far this unlikely.
constexpr double kFaintest = 1e-4;
constexpr double kStrongest = 1e30;

/// What one revision's results say: how many times likelier they are if the code has the fault.
struct Reading {
  double here = 1;       ///< on the red's own platform
  double elsewhere = 1;  ///< on the others, if the fault is not confined to one
  double kinship = 1;    ///< how many times likelier the failures' look is if they share the red's fault
  bool alike = false;
  bool left_out = false;
  bool passed_another_day = false;
  const Symptom* failure = nullptr;  ///< the one with the weakest alibi
  uint32_t passed_here = 0, failed_here = 0, passed_elsewhere = 0, failed_elsewhere = 0;

  bool seen_here() const { return passed_here + failed_here > 0 || left_out; }
  bool seen() const { return seen_here() || passed_elsewhere + failed_elsewhere > 0; }
  double everywhere() const { return here * elsewhere; }
  double anyhow() const { return here * (prior::kOnePlatformOnly + (1 - prior::kOnePlatformOnly) * elsewhere); }

  /// `ratio`, allowing that a fault of the revision's own, with these odds, would explain its failures as well.
  double net(double ratio, double own_odds) const { return failure ? ratio / (1 + own_odds * ratio / kinship) : ratio; }
};

/// The revisions on one side of the red, nearest first, for a fault on its platform alone and for one on all.
struct Walk {
  std::vector<stats::Step> narrow, wide;
  bool any_alike = false, any_unlike = false;
};

class CodeInquiry {
 public:
  CodeInquiry(const Inquiry& inquiry, const Symptom& symptom, CodePriors priors, Facts& facts)
      : inquiry_(inquiry),
        history_(inquiry.history()),
        symptom_(symptom),
        subject_(inquiry.casebook.subject(symptom)),
        suite_(inquiry.casebook.suite(subject_)),
        priors_(priors),
        facts_(facts),
        base_(inquiry.casebook.base_revision(inquiry.record(), inquiry.horizon)) {}

  CodeStory weigh() {
    const Reading own = read(inquiry_.links().revision);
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
  using Stops = std::vector<Suite::Stop>::const_iterator;

  Stops stop_at(uint32_t revision) const {
    return std::ranges::lower_bound(suite_.stops, std::pair(history_.revisions()[revision].line, revision), {},
                                    [](const Suite::Stop& stop) { return std::pair(stop.line, stop.revision); });
  }

  Reading read(uint32_t revision) const {
    const auto stop = stop_at(revision);
    return stop != suite_.stops.end() && stop->revision == revision ? read(*stop) : Reading();
  }

  Reading read(const Suite::Stop& stop) const {
    Reading reading;
    const auto executions = std::span(suite_.executions).subspan(stop.executions.first, stop.executions.count);
    for (auto next = executions.begin(); next != executions.end();) {
      const uint32_t series = next->series;
      const bool is_here = series == inquiry_.links().series;
      const bool known =
          inquiry_.horizon.shows(std::ranges::lower_bound(subject_.homes, series, {}, &Subject::Home::series)->since);
      Reading platform;
      for (; next != executions.end() && next->series == series; ++next) {
        if (known && inquiry_.horizon.shows(next->record) && next->record != inquiry_.red.record)
          observe(next->record, platform, reading);
      }
      if (is_here) {
        reading.here = platform.here;
        reading.passed_here = platform.passed_here;
        reading.failed_here = platform.failed_here;
        reading.left_out = platform.left_out;
      } else if (platform.seen_here()) {
        reading.elsewhere = std::min(
            kStrongest, reading.elsewhere * (prior::kSparesAPlatform + (1 - prior::kSparesAPlatform) * platform.here));
        ++(platform.failed_here && !platform.passed_here ? reading.failed_elsewhere : reading.passed_elsewhere);
      }
    }
    return reading;
  }

  void observe(RecordId id, Reading& platform, Reading& revision) const {
    const Record& record = history_.record(id);
    const Case* red = inquiry_.casebook.case_of(id);
    // Jobs of one name in one attempt are namesakes, and say no more of each other than any two jobs do.
    if (history_.links(id).run == inquiry_.links().run && history_.links(id).series == inquiry_.links().series &&
        record.attempt == inquiry_.record().attempt) {
      return;
    }
    if (passed(record) && is_another_day(id)) {
      if (!std::exchange(platform.passed_another_day, true) && !platform.passed_here)
        platform.here *= prior::kPassesAnotherDay;
      return;
    }
    if (passed(record)) {
      // However often it failed besides, one pass shows that the code can pass.
      platform.here = platform.passed_here++ ? platform.here : prior::kPassesAnyway;
      return;
    }
    if (!red || !red->weighed) return;
    const auto other = std::ranges::lower_bound(red->symptoms, symptom_.test, {}, &Symptom::test);
    if (other == red->symptoms.end() || other->test != symptom_.test) {
      // Where a job lists only its failures, a test that is left out has passed, or was never reached.
      if (symptom_.test != kNone && red->lists_only_failures) {
        platform.here *= prior::kNeverReached;
        platform.left_out = true;
      }
      return;
    }

    const bool comparable = symptom_.test == kNone || !other->signature == !symptom_.signature;
    const bool alike =
        !comparable || (other->signature == symptom_.signature && (symptom_.test != kNone || same_manner(*red)));
    const double kinship =
        !comparable ? 1 : prior::kLooksDifferent + (alike ? (1 - prior::kLooksDifferent) / other->rarity : 0);
    if (!platform.passed_here)
      platform.here = std::min(kStrongest, platform.here * (machine_weight(other->weights) + kinship / other->alibi));
    ++platform.failed_here;
    if (revision.failure && revision.failure->alibi <= other->alibi) return;
    revision.failure = &*other;
    revision.kinship = kinship;
    revision.alike = alike;
  }

  bool same_manner(const Case& other) const {
    const bool timed = other.ending != kUntimed && inquiry_.red.ending != kUntimed;
    return history_.record(other.record).step == inquiry_.record().step &&
           (!timed || other.ending == inquiry_.red.ending);
  }

  /// True for another run of the red's own sequence that is far from it in time, and is not its next try.
  bool is_another_day(RecordId id) const {
    const Links& links = history_.links(id);
    if (links.sequence != inquiry_.links().sequence || links.run == inquiry_.links().run) return false;
    if (std::abs(time_of(history_.record(id)) - time_of(inquiry_.record())) < prior::kBreakageLasts) return false;
    const Array<RecordId> tries = history_.records_of(history_.sequence_of(id));
    return id < inquiry_.red.record || *std::ranges::upper_bound(tries, inquiry_.red.record) != id;
  }

  /// A green job that lists no tests may still have run them, unless it was over too soon for that.
  bool passed(const Record& record) const {
    if (symptom_.test == kNone) return record.outcome == outcome::pass;
    const bool too_soon = duration_of(record) > 0 && duration_of(record) < 0.1 * duration_of(inquiry_.record());
    if (!record.roster) return record.outcome == outcome::pass && !too_soon;
    return history_.outcome_of(record, symptom_.test) == outcome::pass;
  }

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
      const Reading reading = weight > 0.5 ? read(history_.links(failure.record).revision) : Reading();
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
        const Reading reading = read(commits[at]);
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

  Walk walk(int direction) {
    Walk result;
    const Revision* previous = &inquiry_.revision();
    double reach = 1;
    double stays = 1;  // since the last revision that ran on the red's own platform
    const auto visit = [&](const Revision& revision, const Reading& reading, double leave) {
      const bool same_change = revision.change == inquiry_.revision().change;
      if (!reading.seen() || (same_change && reading.failure)) return false;
      const double own_odds = own_odds_of(revision, reading);
      result.wide.push_back({reading.net(reading.everywhere(), own_odds), leave});
      stays *= 1 - leave;
      if (reading.seen_here()) {
        result.narrow.push_back({reading.failed_here ? reading.net(reading.here, own_odds) : reading.here,
                                 std::min(0.9, 1 - std::exchange(stays, 1))});
      }
      reach = std::min(
          1.0, reach * std::max(result.wide.back().ratio, reading.seen_here() ? result.narrow.back().ratio : 0.5));
      if (reading.failure && reading.anyhow() > 1 && reach >= 1) {
        (reading.alike ? result.any_alike : result.any_unlike) = true;
        ++facts_.others_failed;
        facts_.trunk_failed += revision.place == place::trunk;
      }
      return true;
    };
    // A known base is the nearest neighbour, whenever it was built.
    const bool from_base = direction < 0 && base_ != kNone && visit(history_.revisions()[base_], read(base_), 0.004);
    if (from_base) previous = &history_.revisions()[base_];

    const ptrdiff_t start = stop_at(from_base ? base_ : inquiry_.links().revision) - suite_.stops.begin();
    const uint32_t line = previous->line;
    for (ptrdiff_t at = start + std::min(direction, 0); at >= 0 && at < std::ssize(suite_.stops); at += direction) {
      const Suite::Stop& stop = suite_.stops[at];
      const Revision& revision = history_.revisions()[stop.revision];
      if (stop.line != line || revision.created_at > inquiry_.horizon.now || result.wide.size() >= kMostRevisions ||
          reach < kFaintest)
        break;
      if (stop.revision == inquiry_.links().revision) continue;
      const double leave = chance_of_boundary(std::abs(revision.created_at - previous->created_at),
                                              (direction < 0 ? previous : &revision)->place);
      if (visit(revision, read(stop), leave)) previous = &revision;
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
  const Subject& subject_;
  const Suite& suite_;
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
