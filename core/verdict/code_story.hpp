#pragma once

#include "verdict/inquiry.hpp"

namespace flakecast {

/// Each is the prior of its story, times how much likelier it makes the subject's other results.
struct CodeStory {
  double change;      ///< this change broke it, whether or not the trunk is broken too
  double trunk;       ///< the trunk did, and not this change
  double trunk_odds;  ///< that the trunk is broken here, going by other revisions alone
  // The same two stories, for a fault that other jobs of the revision show and that reached this one as well.
  double shared_change = 0;
  double shared_trunk = 0;
};

struct CodePriors {
  double change;  ///< that a change breaks this test or job
  double trunk;   ///< that the trunk is broken for it at any one time
  double chance;  ///< that it flakes
};

/// This change, and the trunk: a fault in the code fails every try of a revision, on one platform or on most.
CodeStory weigh_code(const Inquiry& inquiry, const Symptom& symptom, CodePriors priors, Facts& facts);

}  // namespace flakecast
