#include "verdict/evidence/sibling_jobs.hpp"

namespace flakecast::verdict::evidence {
namespace {

/// Counts how often a fault in the code that failed the other job has failed this one too.
inference::FailedSibling compare_with(const Context& context, const RevisionReader& reader, const Red& other) {
  const History& history = context.history();
  const Parameters& p = context.parameters;
  inference::FailedSibling sibling{context.beliefs.of(other).own_change, context.beliefs.of(other).own_trunk};
  for (const Occurrence& occurrence :
       context.occurrences(other.failures.front(), p.count("limits.revisions_each_side"_p))) {
    if (!occurrence.failure) continue;
    const double weight = inference::code_weight(context.beliefs.of(*occurrence.failure).weights);
    if (weight <= p["siblings.earlier_fault_above"_p] ||
        history.revision_of(occurrence.record).change == context.revision().change)
      continue;
    const RevisionResults results = reader.read_here(history.links(occurrence.record).revision);
    sibling.faults += results.ran_here() ? weight : 0;
    sibling.shared += results.failed_here && !results.passed_here ? weight : 0;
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
  std::ranges::stable_sort(others, std::greater(), code_weight);
  others.resize(std::min(others.size(), context.parameters.count("limits.siblings"_p)));
  for (const Red* other : others) evidence.siblings.push_back(compare_with(context, reader, *other));
}

}  // namespace flakecast::verdict::evidence
