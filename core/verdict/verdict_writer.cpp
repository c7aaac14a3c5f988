#include "verdict/verdict_writer.hpp"

#include <boost/container/flat_map.hpp>

#include "verdict/decision/decision.hpp"
#include "verdict/decision/reasons.hpp"

namespace flakecast::verdict {

void VerdictWriter::write(const evidence::Context& context) {
  const index::Red& red = context.red;
  const evidence::RedBelief& belief = context.belief();
  const learning::Estimate estimate = learner_.estimate(context);
  const decision::Decision decided = decision::decide_job(context, estimate);
  const index::Failure& clearest =
      decision::clearest_failure(context, decided.cause == cause::unknown ? cause::broken : decided.cause);
  const model::GivenClue* clue = heaviest_clue(red, decided.cause, clearest.test);
  const bool marked = belief.direct ? belief.direct->overridden : decision::deciding_override(context) != nullptr;
  const std::vector<evidence::Fact> facts = learner_.facts(context, clearest, estimate);
  verdicts_.job_bases[red.number_in_whole] = {clearest.test, marked, belief.weighed, keep(facts),
                                              estimate.trust_in_stories};
  Verdict& verdict = verdicts_.jobs[red.number_in_whole];
  verdict = {.record = verdict.record,
             .cause = decided.cause,
             .confidence = decided.confidence,
             .p_retry_pass = decision::forecast_within(context.parameters, decided.cause, estimate.p_retry_pass),
             .weights = decided.weights,
             .tests = verdict.tests,
             .no_runner = red.no_runner,
             .reason = to_abi(keep(decision::reason_for(context, decided, estimate, facts))),
             .text = text_of(context, *std::ranges::find(red.failures, red.signature, &index::Failure::signature)),
             .clue = clue ? to_abi(keep(clue->source)) : fc_str{},
             .p_own_fault = inference::own_weight(decided.weights, context.revision().place)};
  if (red.ending == index::kInTests) write_tests(context, estimate, verdict.tests.first);
}

void VerdictWriter::write_tests(const evidence::Context& context, const learning::Estimate& estimate, uint32_t first) {
  // Tests that share a belief share a verdict, unless a clue about one of them alone gives it another cause.
  boost::container::flat_map<std::pair<const evidence::FailureBelief*, Cause>, const SharedTestVerdict*> by_cause;
  boost::container::flat_map<const evidence::FailureBelief*, const SharedTestVerdict*> without_clue;
  const auto decide = [&](const index::Failure& failure) {
    const evidence::FailureBelief& belief = context.beliefs.of(failure);
    const decision::Decision decided = decision::decide_test(context, estimate, failure);
    const SharedTestVerdict*& kept = by_cause[{&belief, decided.cause}];
    const TestBasis basis{belief.counts, context.belief().weighed && belief.overridden,
                          belief.overridden && belief.overridden->names_run};
    if (!kept)
      kept = allocator_.new_object<SharedTestVerdict>(decided.cause, decided.confidence, decided.weights, basis);
    return kept;
  };
  for (uint32_t place = first; const index::Failure& failure : context.red.failures) {
    if (!model::clues_about(context.red.clues, failure.test).empty()) {
      verdicts_.test_details[place++] = decide(failure);
      continue;
    }
    const SharedTestVerdict*& usual = without_clue[&context.beliefs.of(failure)];
    if (!usual) usual = decide(failure);
    verdicts_.test_details[place++] = usual;
  }
}

FailureText VerdictWriter::text_of(const evidence::Context& context, const index::Failure& failure) {
  const index::Signatures& signatures = context.seen.shared.signatures;
  return {to_abi(signatures.first_line(failure.message)), to_abi(keep(signatures.texts()[failure.signature]))};
}

std::string_view VerdictWriter::keep(std::string_view text) {
  if (text.empty()) return "";
  if (const auto known = texts_.find(text); known != texts_.end()) return *known;
  char* copy = allocator_.allocate_object<char>(text.size());
  return *texts_.emplace(copy, text.copy(copy, text.size())).first;
}

std::span<const KeptFact> VerdictWriter::keep(std::span<const evidence::Fact> facts) {
  auto* copies = allocator_.allocate_object<KeptFact>(facts.size());
  for (KeptFact* copy = copies; const evidence::Fact& fact : facts)
    std::construct_at(copy++, KeptFact{keep(fact.text), fact.favours, fact.opposes, fact.subject});
  return {copies, facts.size()};
}

}  // namespace flakecast::verdict
