#include "verdict/evidence/other_commits.hpp"

#include <utility>

namespace flakecast::verdict::evidence {
namespace {

class RevisionWalker {
 public:
  RevisionWalker(const Context& context, const RevisionReader& reader, Counts& counts)
      : context_(context), p_(context.parameters), reader_(reader), counts_(counts) {}

  inference::TrunkSteps walk(int direction) {
    const Array<Revision> revisions = context_.history().revisions();
    steps_ = {};
    p_reaches_ = p_lasts_ = 1;
    // A known base is the nearest neighbour, whenever it was built.
    const uint32_t base =
        direction < 0 ? context_.seen.revisions.base_of(context_.red.record, context_.horizon) : kNone;
    const bool from_base = base != kNone && visit_base(base);
    // Whatever was broken before a base that passes is not in this change.
    if (from_base && counts_.base_passed) return std::move(steps_);
    const uint32_t start = from_base ? base : context_.links().revision;

    const Revision* previous = &revisions[start];
    const auto& groups = reader_.revisions();
    for (ptrdiff_t at = reader_.position_of(start) + std::min(direction, 0); at >= 0 && at < std::ssize(groups);
         at += direction) {
      const Revision& revision = revisions[groups[at].revision];
      if (revision.line != revisions[start].line || revision.created_at > context_.horizon.now ||
          steps_.all_platforms.size() >= p_.count("limits.revisions_each_side"_p) ||
          p_reaches_ < p_["limits.faintest_reach"_p])
        break;
      if (groups[at].revision == context_.links().revision) continue;
      const double leave =
          p_turns(std::abs(revision.created_at - previous->created_at), (direction < 0 ? previous : &revision)->place);
      if (visit(revision, reader_.read(groups[at]), leave)) previous = &revision;
    }
    return std::move(steps_);
  }

  bool all_look_different() const { return any_different_ && !any_alike_; }
  /// True if several other revisions fail, all with one message that is not the red's.
  bool agree_on_another_message() const {
    return all_look_different() && signatures_.size() >= p_.count("code.least_agreeing"_p) && signatures_.front() &&
           std::ranges::adjacent_find(signatures_, std::not_equal_to()) == signatures_.end();
  }
  double base_change_odds() const { return base_change_odds_; }

 private:
  /// P(the trunk broke or was fixed between two revisions). It does so with its own commits, and seldom in between.
  double p_turns(Time gap, Place later) const {
    const double share = static_cast<double>(gap) / p_["trunk.breakage_lasts"_p];
    return std::min(p_["trunk.turns_at_most"_p],
                    later == place::change ? p_["trunk.turns_at_a_change"_p] + p_["trunk.unseen_commits"_p] * share
                                           : p_["trunk.turns_at_a_commit"_p] + share);
  }

  bool visit_base(uint32_t base) {
    const RevisionResults results = reader_.read(base);
    counts_.base_passed = results.passed_here > 0;
    counts_.base_failed = results.failed_here > 0 && !counts_.base_passed;
    counts_.ratios.base = results.here;
    if (counts_.base_failed && results.looks_alike && context_.history().revisions()[base].place == place::change) {
      const double weight =
          std::min(inference::code_weight(results.failure->weights), 1 - p_["trunk.turns_at_a_change"_p]);
      base_change_odds_ = weight / (1 - weight);
    }
    return visit(context_.history().revisions()[base], results, p_["trunk.turns_at_a_change"_p]);
  }

  /// Adds a revision to the walk; false if it says nothing.
  bool visit(const Revision& revision, const RevisionResults& results, double leave) {
    if (!results.ran() || (revision.change == context_.revision().change && results.failure)) return false;
    const double own_odds = own_fault_odds(revision, results);
    const double everywhere = results.net(results.everywhere(), own_odds);
    steps_.all_platforms.push_back({everywhere, leave});
    p_lasts_ *= 1 - leave;
    double here = p_["trunk.reach_past_other_platforms"_p];
    if (results.ran_here()) {
      here = results.failed_here ? results.net(results.here, own_odds) : results.here;
      steps_.one_platform.push_back(
          {here, std::min(p_["trunk.turns_on_one_platform_at_most"_p], 1 - std::exchange(p_lasts_, 1))});
    }
    p_reaches_ = std::min(1.0, p_reaches_ * std::max(everywhere, here));
    if (results.failure && results.either(p_) > 1 && p_reaches_ >= 1) {
      (results.looks_alike ? any_alike_ : any_different_) = true;
      signatures_.push_back(results.signature);
      ++counts_.others_failed;
      counts_.trunk_failed += revision.place == place::trunk;
    }
    return true;
  }

  /// The odds that a revision has such a fault of its own. They are high if its change has already shown one.
  double own_fault_odds(const Revision& revision, const RevisionResults& results) {
    if (!results.failure || revision.place == place::trunk) return 0;
    if (std::ranges::find(failed_changes_, revision.change) != failed_changes_.end())
      return 1 - p_["change.next_commit_fixes"_p];
    failed_changes_.push_back(revision.change);
    return inference::own_fault_prior(p_, results.failure->change_prior, revision.place);
  }

  const Context& context_;
  const Parameters& p_;
  const RevisionReader& reader_;
  Counts& counts_;
  std::vector<uint32_t> failed_changes_;
  std::vector<uint32_t> signatures_;
  double base_change_odds_ = 0;
  bool any_alike_ = false;
  bool any_different_ = false;

  inference::TrunkSteps steps_;
  double p_reaches_ = 1;  ///< that a fault extends as far as the walk has come
  double p_lasts_ = 1;    ///< that it has lasted since the last revision that ran on the red's own platform
};

}  // namespace

void observe_other_commits(const Context& context, const RevisionReader& reader, inference::CodeEvidence& evidence,
                           Counts& counts) {
  RevisionWalker walker(context, reader, counts);
  evidence.before = walker.walk(-1);
  evidence.after = walker.walk(1);
  evidence.neighbours_look_different = walker.all_look_different();
  evidence.has_new_error = counts.has_new_error =
      inference::can_inherit(evidence.place) && reader.failure().test != kNone && walker.agree_on_another_message();
  evidence.base_change_odds = walker.base_change_odds();
}

}  // namespace flakecast::verdict::evidence
