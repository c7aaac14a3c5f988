#pragma once

#include <deque>

#include "verdict/index/series_index.hpp"
#include "verdict/index/signatures.hpp"

namespace flakecast::verdict::index {

/// Every red of a repository, each observed from its own record and earlier ones. It points into the clues and the
/// overrides.
class RedIndex {
 public:
  RedIndex(const history::RepositoryHistory& repository, const SeriesIndex& series, const Signatures& signatures,
           const model::Clues& clues, const model::Overrides& overrides, const Parameters& parameters);
  RedIndex(const RedIndex&) = delete;
  RedIndex& operator=(const RedIndex&) = delete;

  /// In the order of their records.
  const std::vector<Red>& all() const { return reds_; }
  /// Those of all the reds, in the same order.
  const std::vector<Failure>& failures() const { return failures_; }
  /// Null unless the record is red.
  const Red* find(RecordId id) const {
    const uint32_t number = history_.links(id).verdict;
    return number == kNone ? nullptr : &reds_[number];
  }

 private:
  model::GivenClue time_out_clue(RecordId id) const;
  void add_clue(Red& red, model::GivenClue clue);
  void add_failures(Red& red, const Signatures& signatures);
  Ending ending_of(const Red& red) const;
  bool lists_only_failures(RecordId id) const;
  bool failed_at_unusual_step(RecordId id) const;
  bool alternates(RecordId id) const;
  bool repeats_last_failure(const Red& red) const;
  bool never_had_a_runner(RecordId id) const;

  const History& history_;
  const SeriesIndex& series_;
  const Parameters& parameters_;
  std::vector<Red> reds_;
  std::vector<Failure> failures_;
  std::deque<std::vector<model::GivenClue>> clues_;  ///< of the reds that have more than those given
};

}  // namespace flakecast::verdict::index
