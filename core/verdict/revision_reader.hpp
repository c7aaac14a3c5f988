#pragma once

#include "verdict/inquiry.hpp"
#include "verdict/priors.hpp"

namespace flakecast {

/// What one revision's results say: how many times likelier they are if the code has the fault.
struct Reading {
  double here = 1;       ///< on the red's own platform
  double elsewhere = 1;  ///< on the others, if the fault is not confined to one
  double kinship = 1;    ///< how many times likelier the failures' look is if they share the red's fault
  bool alike = false;
  bool left_out = false;
  bool passed_another_day = false;
  const Symptom* failure = nullptr;  ///< the one with the weakest alibi
  uint32_t passed_here = 0, failed_here = 0, passed_elsewhere = 0, failed_elsewhere = 0;

  bool seen_here() const { return passed_here + failed_here > 0 || left_out; }
  bool seen() const { return seen_here() || passed_elsewhere + failed_elsewhere > 0; }
  double everywhere() const { return here * elsewhere; }
  double anyhow() const { return here * (prior::kOnePlatformOnly + (1 - prior::kOnePlatformOnly) * elsewhere); }

  /// `ratio`, allowing that a fault of the revision's own, with these odds, would explain its failures as well.
  double net(double ratio, double own_odds) const { return failure ? ratio / (1 + own_odds * ratio / kinship) : ratio; }
};

/// Reads what each revision says of one symptom of a red, leaving out the red itself.
class RevisionReader {
 public:
  RevisionReader(const Inquiry& inquiry, const Symptom& symptom)
      : inquiry_(inquiry),
        history_(inquiry.history()),
        symptom_(symptom),
        subject_(inquiry.casebook.subject(symptom)),
        suite_(inquiry.casebook.suite(subject_)) {}

  /// The revisions on which the symptom's subject ran, and the place among them at which `revision` is or would be.
  const std::vector<Suite::Stop>& stops() const { return suite_.stops; }
  size_t stop_at(uint32_t revision) const;

  Reading read(uint32_t revision) const;
  Reading read(const Suite::Stop& stop) const;

 private:
  void observe(RecordId id, Reading& platform, Reading& revision) const;
  bool same_manner(const Case& other) const;
  bool is_another_day(RecordId id) const;
  bool passed(const Record& record) const;

  const Inquiry& inquiry_;
  const History& history_;
  const Symptom& symptom_;
  const Subject& subject_;
  const Suite& suite_;
  mutable uint32_t roster_with_test_ = 0;  ///< most records share it, and need no search
};

}  // namespace flakecast
