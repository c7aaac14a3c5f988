#pragma once

#include "verdict/inquiry.hpp"

namespace flakecast {

/// Symptoms of one red that tell the same story, and so are one event and not many.
/// Each probability is that of the group's failures and of the evidence around them, by that story.
struct SymptomGroup {
  std::vector<uint32_t> members;  ///< indices into the case's symptoms
  uint32_t signature = 0;
  uint8_t shape = kNoShape;
  double change = 0;
  double trunk = 0;
  double chance = 0;
  double shared_change = 0;  ///< the part of `change` that leans on other jobs
  double shared_trunk = 0;
  double picked = 0;     ///< given that a machine's fault struck the job
  double code_look = 1;  ///< given that a fault in the code struck the first of them

  double software() const { return change + trunk + chance; }
};

/// Weighs chance and the code for each symptom, notes the facts in it, and groups those that lean the same way.
/// `manner` is the probability, for each origin, that the job would end as it did.
std::vector<SymptomGroup> group_symptoms(const Inquiry& inquiry, const ByOrigin& manner,
                                         std::vector<Symptom>& symptoms);

}  // namespace flakecast
