#pragma once

#include "verdict/casebook.hpp"
#include "verdict/experience.hpp"

namespace flakecast {

/// All that a story may consult about one red.
struct Inquiry {
  const Casebook& casebook;
  const Experience& experience;
  Horizon horizon;
  const Case& red;

  const History& history() const { return casebook.history(); }
  const Record& record() const { return history().record(red.record); }
  const Links& links() const { return history().links(red.record); }
  const Revision& revision() const { return history().revision_of(red.record); }
};

/// The failures of a subject that are nearest to the red and can be seen, at most `each_side` before and after it.
std::span<const Subject::Failure> failures_around(const Inquiry& inquiry, const Subject& subject, size_t each_side);

}  // namespace flakecast
