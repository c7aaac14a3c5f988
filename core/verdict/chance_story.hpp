#pragma once

#include "verdict/inquiry.hpp"

namespace flakecast {

struct ChanceStory {
  double rate;      ///< the probability that it fails by chance here and now
  double unproven;  ///< the part of that which any test or job has, flaky or not
  double fit;       ///< how many times likelier its signature is for one of its flakes than for any failure
};

/// Chance: the symptom's own flake rate, learnt from other changes, pooled over platforms and following time.
/// `breadth` is the number of tests that the job could have failed in.
ChanceStory weigh_chance(const Inquiry& inquiry, const Symptom& symptom, double breadth, Facts& facts);

/// The probability that `other` fails by chance when `lead` does.
double chance_of_company(const Inquiry& inquiry, const Symptom& lead, const Symptom& other);

}  // namespace flakecast
