#include <algorithm>
#include <cmath>

#include "hunt/hunt.hpp"
#include "hunt/trials.hpp"

namespace flakecast::hunt {
namespace {

constexpr double kChanceOfFalseProof = 0.05;
/// Even a failure that was certain elsewhere may not be so here.
constexpr double kFewestPasses = 3;
constexpr double kMostPasses = 1e9;

}  // namespace

Findings prove(runners::Suite& suite, const Request& request) {
  const double passes = std::ceil(std::log(kChanceOfFalseProof) / std::log1p(-request.past.rate));
  Findings findings{.test = request.test,
                    .diagnosis = Diagnosis::unproven,
                    .old_rate = request.past.rate,
                    .passes_needed = static_cast<uint32_t>(std::clamp(passes, kFewestPasses, kMostPasses))};
  Trials trials(suite, request, findings);
  try {
    for (uint32_t round = 0; round < findings.passes_needed; ++round) {
      for (const Condition condition : request.conditions) {
        const Trial trial = trials.under(condition);
        if (trial.outcome == outcome::pass) continue;
        if (trial.outcome == outcome::unknown) return findings;
        findings.diagnosis = Diagnosis::still_fails;
        findings.command = trials.command_for(trial.before, trial.seed);
        return findings;
      }
    }
  } catch (const Stopped&) {
    return findings;
  }
  findings.diagnosis = Diagnosis::proven;
  return findings;
}

}  // namespace flakecast::hunt
