// The other jobs of the red's pool or runner, in the order in which they started and across repositories.
#pragma once

#include "verdict/evidence/context.hpp"
#include "verdict/inference/machine.hpp"

namespace flakecast::verdict::evidence {

/// True if the red names its pool or its runner, or has a clue to a machine or a service.
bool says_anything_of_machine(const Context& context);

inference::FaultPrior fault_prior(const Parameters& p, index::Scope scope);

/// A fault of another of the red's machines, which would explain the failures there. What is believed of the
/// repository's own reds has such faults in it already, so this bears only on those of other repositories.
struct RivalFault {
  index::Scope scope = index::kPool;
  double odds = 0;  ///< that it struck the red
};

/// `count` covers the stretch up to the furthest failure, and is empty unless the evidence is enough.
inference::MachineEvidence observe_machine(const Context& context, index::Scope scope, MachineCount& count,
                                           RivalFault rival = {});

}  // namespace flakecast::verdict::evidence
