#pragma once

#include "verdict/inquiry.hpp"

namespace flakecast {

struct MachineStory {
  double odds = 0;  ///< that a lasting fault of the scope struck this job
  double fit = 1;   ///< how many times likelier the red's look is for that fault than for any fault of a machine
  MachineFacts facts{};
};

/// The machine: a pool or a runner is failing jobs that nothing else explains, for a stretch of time.
/// `rarity` is the probability that an unrelated fault of a machine would look just like this red.
MachineStory weigh_machine(const Inquiry& inquiry, Scope scope, double rarity);

}  // namespace flakecast
