#include "verdict/evidence/sibling_jobs.hpp"

namespace flakecast::verdict::evidence {
namespace {

/// What the red's job did on other revisions. Its siblings have mostly failed on the same ones, so each is read once.
class OwnResults {
 public:
  struct OnRevision {
    uint32_t revision = kNone;
    bool ran = false;
    bool only_failed = false;
  };

  explicit OwnResults(const RevisionReader& reader) : reader_(reader) {}

  const OnRevision& on(uint32_t revision) {
    OnRevision& known = known_[revision % known_.size()];
    if (known.revision == revision) return known;
    const RevisionResults results = reader_.read_here(revision);
    return known = {revision, results.ran_here(), results.failed_here && !results.passed_here};
  }

 private:
  const RevisionReader& reader_;
  std::array<OnRevision, 256> known_;
};

/// Counts how often a fault in the code that failed the other job has failed this one too.
inference::FailedSibling compare_with(const Context& context, OwnResults& own, const Red& other) {
  const Parameters& p = context.parameters;
  const uint32_t change = context.revision().change;
  inference::FailedSibling sibling{context.beliefs.of(other).own_change, context.beliefs.of(other).own_trunk};
  for (const Occurrence& occurrence :
       context.occurrences(other.failures.front(), p.count("limits.revisions_each_side"_p))) {
    if (!occurrence.failure || occurrence.change == change) continue;
    const double weight = inference::code_weight(context.beliefs.of(*occurrence.failure).weights);
    if (weight <= p["siblings.earlier_fault_above"_p]) continue;
    const OwnResults::OnRevision& results = own.on(context.history().links(occurrence.record).revision);
    sibling.faults += weight * results.ran;
    sibling.shared += weight * results.only_failed;
  }
  return sibling;
}

}  // namespace

void observe_sibling_jobs(const Context& context, const RevisionReader& reader, inference::CodeEvidence& evidence,
                          Counts& counts) {
  const History& history = context.history();
  const auto code_weight = [&](const Red* red) {
    return context.beliefs.of(*red).own_change + context.beliefs.of(*red).own_trunk;
  };
  std::vector<const Red*> others;
  for (const RecordId id : context.seen.runs.reds_of_revision(context.red.record)) {
    const Red* other = context.visible_red(id);
    if (other && history.series_of(id).family != history.series_of(context.red.record).family &&
        context.beliefs.of(*other).weighed && code_weight(other) > context.parameters["siblings.fault_above"_p])
      others.push_back(other);
  }
  counts.other_jobs_failed = others.size();
  if (others.empty()) return;
  const size_t most = std::min(others.size(), context.parameters.count("limits.siblings"_p));
  std::ranges::partial_sort(others, others.begin() + most, {},
                            [&](const Red* red) { return std::pair(-code_weight(red), red->number); });
  OwnResults own(reader);
  for (const Red* other : std::span(others).first(most))
    evidence.siblings.push_back(compare_with(context, own, *other));
}

}  // namespace flakecast::verdict::evidence
