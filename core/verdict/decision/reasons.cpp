#include "verdict/decision/reasons.hpp"

#include <fmt/format.h>

#include <flakecast/text.hpp>
#include <utility>

namespace flakecast::verdict::decision {
namespace {

using evidence::Context;
using evidence::Fact;
using parameters::Parameters;
using Subject = Fact::Subject;
using namespace parameters::literals;
using Clauses = std::vector<std::string>;

/// Puts facts into clauses, naming each subject once.
class ClauseWriter {
 public:
  ClauseWriter(const Context& context, const index::Failure& failure) : is_job_(failure.test == kNone) {
    name_ = is_job_ ? "the job" : context.history().test_title(failure.test);
    if (const size_t failures = context.red.failures.size(); failures > 1)
      name_ += fmt::format(" (one of {} failing tests)", with_commas(failures));
  }

  const std::string& name() const { return name_; }

  /// Those of the first `most` facts that are wanted.
  template <class Wanted>
  Clauses write(std::span<const Fact> facts, size_t most, Wanted wanted) {
    Clauses clauses;
    Clauses of_failure;
    Clauses of_job;
    for (const Fact& fact : facts) {
      if (!wanted(fact) || clauses.size() + of_failure.size() + of_job.size() == most) continue;
      (fact.subject == Subject::none                 ? clauses
       : fact.subject == Subject::failure || is_job_ ? of_failure
                                                     : of_job)
          .push_back(fact.text);
    }
    if (!of_job.empty()) clauses.insert(clauses.begin(), "the job " + listed(of_job));
    if (!of_failure.empty())
      clauses.insert(clauses.begin(), fmt::format("{} {}", std::exchange(name_, "it"), listed(of_failure)));
    return clauses;
  }

 private:
  bool is_job_;
  std::string name_;
};

std::string joined(const Clauses& clauses) { return fmt::format("{}", fmt::join(clauses, "; ")); }

/// What the history is missing, as far as this red shows.
std::string_view why_unknown(const Context& context, const evidence::Counts& counts) {
  if (counts.runs < context.parameters["decision.least_runs.broken"_p]) return "cannot tell from so short a history";
  const bool has_more_than_names =
      context.red.ending == index::kInTests || context.red.signature || context.record().runner;
  return has_more_than_names ? "cannot tell from the history" : "cannot tell from job names alone";
}

std::string reason_for_unknown(const Context& context, const learning::Estimate& estimate,
                               std::span<const Fact> facts) {
  const index::Failure& failure = clearest_failure(context, cause::broken);
  const evidence::Counts& counts = context.beliefs.of(failure).counts;
  ClauseWriter writer(context, failure);
  Clauses sides;
  if (counts.runs <= 1) sides.push_back(writer.name() + " has no other run to compare with");
  for (const bool for_own_fault : {true, false}) {
    const auto is_on_side = [&](const Fact& fact) { return fact.favours.contains(cause::broken) == for_own_fault; };
    for (const std::string& clause : writer.write(facts, 1, is_on_side)) sides.push_back(clause);
  }
  const bool is_worth_a_rerun =
      counts.retries_failed < 2 && estimate.p_retry_pass >= context.parameters["reasons.worth_a_rerun_from"_p];
  return fmt::format("{}{}{}; a re-run passes {}, so {}", why_unknown(context, counts), sides.empty() ? "" : ": ",
                     fmt::join(sides, ", but "), times_in_ten(estimate.p_retry_pass),
                     is_worth_a_rerun ? "try one" : "read the log first");
}

}  // namespace

std::string reason_for(const Context& context, const Decision& decided, const learning::Estimate& estimate,
                       std::span<const Fact> facts) {
  const Parameters& p = context.parameters;
  const Cause cause = decided.cause;
  if (context.belief().direct) return context.belief().direct->reason;
  if (const model::Override* given = deciding_override(context)) return given->reason;
  if (cause == cause::unknown) return reason_for_unknown(context, estimate, facts);
  const index::Failure& failure = clearest_failure(context, cause);
  const evidence::FailureBelief& belief = context.beliefs.of(failure);
  if (belief.overridden && belief.overridden->cause == cause) return belief.overridden->reason;

  const model::GivenClue* clue = heaviest_clue(context.red, cause, failure.test);
  // The clue is then about a fault that no failing test shows.
  if (clue && cause == cause::broken && inference::code_weight(belief.weights) < p["reasons.clue_alone_below"_p])
    return clue->reason;
  ClauseWriter writer(context, failure);
  Clauses clauses = writer.write(facts, p.count("reasons.most_facts"_p),
                                 [&](const Fact& fact) { return fact.favours.contains(cause); });
  if (clue && !clue->reason.empty()) clauses.insert(clauses.begin(), clue->reason);
  if (clauses.empty()) {
    clauses.push_back(fmt::format("no one count stands out for {}, but together they make it {} {}", writer.name(),
                                  to_string(cause), times_in_ten(decided.confidence)));
    return clauses.front();
  }

  const Clauses against = writer.write(facts, 1, [&](const Fact& fact) {
    return fact.opposes.contains(cause) && fact.strength >= p["reasons.objection_from"_p] &&
           decided.confidence < p["reasons.objection_below"_p];
  });
  return against.empty() ? joined(clauses) : fmt::format("{}; but {}", joined(clauses), against.front());
}

}  // namespace flakecast::verdict::decision
