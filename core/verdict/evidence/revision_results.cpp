#include "verdict/evidence/revision_results.hpp"

#include <utility>

namespace flakecast::verdict::evidence {
namespace {

/// Keeps products of ratios finite.
constexpr double kLargestRatio = 1e30;

}  // namespace

const RevisionReader::Group* RevisionReader::find_group(uint32_t revision) const {
  const auto found = own_.results->group_of_revision.find(revision);
  return found == own_.results->group_of_revision.end() ? nullptr : &revisions()[found->second];
}

size_t RevisionReader::position_of(uint32_t revision) const {
  if (const Group* group = find_group(revision)) return group - revisions().data();
  return std::ranges::lower_bound(revisions(), std::pair(history_.revisions()[revision].line, revision), {},
                                  [](const Group& group) { return std::pair(group.line, group.revision); }) -
         revisions().begin();
}

RevisionReader::Entries RevisionReader::entries_of(const Group& group) const {
  return Entries(own_.results->entries).subspan(group.entries.first, group.entries.count);
}

RevisionReader::Entries RevisionReader::entries_here(const Group& group) const {
  Entries here = entries_of(group);
  if (here.front().site != site_ || here.back().site != site_)
    here = std::ranges::equal_range(here, site_, {}, &Entry::site);
  if (here.size() <= each_side_) return here;
  const size_t own = std::ranges::lower_bound(here, context_.red.record, {}, &Entry::record) - here.begin();
  const size_t first = own - std::min(own, each_side_);
  return here.subspan(first, std::min(here.size(), own + each_side_ + 1) - first);
}

/// Only those within the horizon count towards the limit, so that no later record changes the choice.
std::vector<RevisionReader::Entry> RevisionReader::nearest_entries(const Group& group) const {
  const std::vector<const Entry*>& all = own_.results->large_groups.at(group.revision);
  std::vector<const Entry*> chosen;
  const auto take = [&](auto next, const auto& end) {
    for (size_t taken = 0; next != end && taken < each_side_ && context_.horizon.includes((*next)->record); ++next) {
      if (!(*next)->is_visible(context_.horizon)) continue;
      ++taken;
      if ((*next)->site != site_) chosen.push_back(*next);
    }
  };
  const auto own = std::ranges::lower_bound(all, context_.red.record, {}, &Entry::record);
  take(std::make_reverse_iterator(own), all.rend());
  take(own, all.end());
  for (const Entry& entry : entries_here(group)) chosen.push_back(&entry);
  std::ranges::sort(chosen);
  std::vector<Entry> entries;
  entries.reserve(chosen.size());
  for (const Entry* entry : chosen) entries.push_back(*entry);
  return entries;
}

RevisionResults RevisionReader::read(uint32_t revision) const {
  const Group* group = find_group(revision);
  return group ? read(*group) : RevisionResults();
}

RevisionResults RevisionReader::read(const Group& group) const {
  const bool is_own = group.revision == revision_;
  return group.entries.count <= each_side_ ? read(entries_of(group), is_own) : read(nearest_entries(group), is_own);
}

RevisionResults RevisionReader::read_here(uint32_t revision) const {
  const Group* group = find_group(revision);
  return group ? read(entries_here(*group), revision == revision_) : RevisionResults();
}

RevisionResults RevisionReader::read(Entries entries, bool is_own_revision) const {
  const double spared = context_.parameters["code.spares_a_platform"_p];
  RevisionResults results;
  for (auto next = entries.begin(); next != entries.end();) {
    const uint32_t site = next->site;
    RevisionResults platform;
    for (; next != entries.end() && next->site == site; ++next) {
      if (next->is_visible(context_.horizon)) observe(*next, is_own_revision, platform, results);
    }
    if (site == site_) {
      results.here = platform.here;
      results.passed_here = platform.passed_here;
      results.failed_here = platform.failed_here;
      results.unlisted = platform.unlisted;
      results.passed_afterwards = platform.passed_afterwards;
    } else if (platform.ran_here()) {
      results.elsewhere = std::min(kLargestRatio, results.elsewhere * (spared + (1 - spared) * platform.here));
      ++(platform.failed_here && !platform.passed_here ? results.failed_elsewhere : results.passed_elsewhere);
    }
  }
  return results;
}

void RevisionReader::observe(const Entry& entry, bool is_own_revision, RevisionResults& platform,
                             RevisionResults& revision) const {
  const RecordId id = entry.record;
  if (id == context_.red.record) platform.last_failure = id;
  // Another job that lists no tests may be one that the test has left. Only a label shows it to be another platform.
  if (failure_.test != kNone && entry.site != site_ && !entry.lists_tests && entry.labels == context_.record().labels)
    return;
  // Jobs of one name in one attempt are no retries, and say no more of each other than any two jobs do.
  if (is_own_revision && history_.links(id).run == context_.links().run &&
      history_.record(id).attempt == context_.record().attempt && is_own_retry(id))
    return;

  const Red* red = entry.red == kNone ? nullptr : &context_.seen.reds.all()[entry.red];
  const bool is_weighed = red && context_.beliefs.of(*red).weighed;
  if (failure_.test == kNone) {
    if (!red) observe_pass(id, is_own_revision, platform);
    if (is_weighed && red->failures.front().test == kNone)
      observe_failure(*red, red->failures.front(), platform, revision);
  } else if (entry.unlisted) {
    if (is_weighed) platform.here *= context_.parameters["code.never_reached"_p];
    platform.unlisted |= is_weighed;
  } else if (const Occurrence* failed = entry.has_results ? own_.in_record(id) : nullptr;
             !failed || failed->recovered()) {
    observe_pass(id, is_own_revision, platform);
  } else if (is_weighed) {
    observe_failure(*red, *failed->failure, platform, revision);
  }
}

void RevisionReader::observe_pass(RecordId id, bool is_own_revision, RevisionResults& platform) const {
  if (platform.last_failure != kNone && is_after_unbroken_failures(platform.last_failure)) {
    platform.passed_afterwards = true;
  } else if (!is_own_revision || !is_another_day(id)) {
    // However often it failed besides, one pass shows that the code can pass.
    platform.here = platform.passed_here++ ? platform.here : context_.parameters["code.passes_anyway"_p];
  } else if (!std::exchange(platform.passed_another_day, true) && !platform.passed_here) {
    platform.here *= context_.parameters["code.passes_another_day"_p];
  }
}

void RevisionReader::observe_failure(const Red& red, const Failure& other, RevisionResults& platform,
                                     RevisionResults& revision) const {
  const FailureBelief& belief = context_.beliefs.of(other);
  const double different = context_.parameters["code.looks_different"_p];
  const bool comparable = failure_.test == kNone || !other.signature == !failure_.signature;
  const bool alike =
      !comparable || (other.signature == failure_.signature && (failure_.test != kNone || ended_alike(red)));
  const double similarity = !comparable ? 1 : different + (alike ? (1 - different) / belief.p_same_appearance : 0);
  if (!platform.passed_here) {
    const double ratio = inference::machine_weight(belief.weights) + similarity / belief.p_other_cause;
    platform.here = std::min(kLargestRatio, platform.here * ratio);
  }
  ++platform.failed_here;
  platform.last_failure = red.record;
  if (revision.failure && revision.failure->p_other_cause <= belief.p_other_cause) return;
  revision.failure = &belief;
  revision.signature = other.signature;
  revision.similarity = similarity;
  revision.looks_alike = alike;
}

bool RevisionReader::ended_alike(const Red& other) const {
  const bool timed = other.ending != index::kUntimed && context_.red.ending != index::kUntimed;
  return other.step == context_.red.step && (!timed || other.ending == context_.red.ending);
}

bool RevisionReader::is_after_unbroken_failures(RecordId failure) const {
  if (!unbroken_) unbroken_ = find_unbroken_failures(context_, failure_);
  return unbroken_->holds(failure);
}

bool RevisionReader::is_own_retry(RecordId id) const {
  return history_.links(id).revision == context_.links().revision &&
         index::site_of(history_, id, failure_.test) == site_;
}

/// True for a retry in another run that is far from the red in time, and is not its next try.
bool RevisionReader::is_another_day(RecordId id) const {
  if (!is_own_retry(id) || history_.links(id).run == context_.links().run) return false;
  if (std::abs(time_of(history_.record(id)) - time_of(context_.record())) < context_.parameters["code.another_day"_p])
    return false;
  const RecordId next = next_try(history_, context_.red.record);
  return id < context_.red.record || !context_.horizon.includes(next) ||
         history_.links(next).run != history_.links(id).run;
}

}  // namespace flakecast::verdict::evidence
