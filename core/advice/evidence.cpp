#include "advice/evidence.hpp"

#include <fmt/format.h>

#include <cctype>
#include <flakecast/text.hpp>
#include <utility>

#include "verdict/evidence/kinds/kind.hpp"

namespace flakecast::advice {
namespace {

using verdict::evidence::Fact;

/// Null if the fact says nothing of the cause. All that is known of an `unknown` is listed together.
std::vector<std::string>* side_of(const auto& fact, Cause cause, Evidence& evidence) {
  if (cause == cause::unknown || fact.favours.contains(cause)) return &evidence.pro;
  return fact.opposes.contains(cause) ? &evidence.contra : nullptr;
}

void add_clue(const model::GivenClue& clue, Cause cause, Evidence& evidence) {
  if (clue.weight == 1) return;
  const bool agrees = cause == cause::unknown || (clue.cause == cause) == (clue.weight > 1);
  (agrees ? evidence.pro : evidence.contra)
      .push_back(fmt::format("{} {} points {} {}{}{}", clue.from_plugin ? "Plugin" : "Rule", clue.source,
                             clue.weight > 1 ? "to" : "away from", to_string(clue.cause),
                             clue.reason.empty() ? "." : ": ", clue.reason));
}

}  // namespace

Evidence evidence_for(const analysis::Analysis& analysis, const Verdict& verdict) {
  const verdict::JobBasis& basis = analysis.verdicts().basis_of(verdict);
  if (!basis.weighed) return {};
  const std::string failure = basis.test == kNone        ? "The job"
                              : verdict.tests.count == 1 ? "The test"
                                                         : analysis.history().test_title(basis.test);
  Evidence evidence;
  for (const verdict::KeptFact& fact : basis.facts) {
    std::vector<std::string>* side = side_of(fact, verdict.cause, evidence);
    if (!side) continue;
    if (fact.subject == Fact::Subject::none) {
      side->push_back(fmt::format("{:c}{}.", std::toupper(fact.text.front()), fact.text.substr(1)));
    } else {
      side->push_back(fmt::format("{} {}.", fact.subject == Fact::Subject::job ? "The job" : failure, fact.text));
    }
  }

  if (const auto given = analysis.clues.find(verdict.record); given != analysis.clues.end()) {
    for (const model::GivenClue& clue : given->second) {
      add_clue(clue, verdict.cause, evidence);
    }
  }
  return evidence;
}

std::string reason_for_test(const analysis::Analysis& analysis, const TestVerdict& test) {
  const verdict::TestBasis& basis = analysis.verdicts().basis_of(test);
  if (basis.marked) return fmt::format("it is marked as {}", to_string(test.cause));
  Evidence evidence;
  for (Fact& fact : verdict::kinds::facts_of(basis.counts)) {
    if (std::vector<std::string>* side = side_of(fact, test.cause, evidence)) side->push_back(std::move(fact.text));
  }
  return evidence.pro.empty() ? "" : "it " + listed(evidence.pro);
}

}  // namespace flakecast::advice
