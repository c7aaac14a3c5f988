#pragma once

#include "verdict/case.hpp"

namespace flakecast {

struct Decision {
  Cause cause;
  double confidence;
};

/// From weights to one word. It leans towards `broken`, and excuses nothing on a prior alone.
Decision decide_symptom(const Case& red, const Symptom& symptom, Place place);
Decision decide_job(const Case& red, Place place);

/// The ruling that gives the job its verdict: one that says broken, or the gravest if every symptom has one.
const Ruling* decisive_ruling(const Case& red);

/// The symptom that best shows the cause.
const Symptom& telling_symptom(const Case& red, Cause cause, Place place);

}  // namespace flakecast
