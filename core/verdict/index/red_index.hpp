#pragma once

#include "verdict/index/series_index.hpp"
#include "verdict/index/signatures.hpp"

namespace flakecast::verdict::index {

/// Every red of a repository, each observed from its own record and earlier ones.
class RedIndex {
 public:
  RedIndex(const history::RepositoryHistory& repository, const SeriesIndex& series, const Signatures& signatures,
           const model::Clues& clues, const model::Overrides& overrides, const Parameters& parameters);

  /// In the order of their records.
  const std::vector<Red>& all() const { return reds_; }
  uint32_t count_failures() const { return failures_; }
  /// Null unless the record is red.
  const Red* find(RecordId id) const {
    const uint32_t number = history_.links(id).verdict;
    return number == kNone ? nullptr : &reds_[number];
  }

 private:
  model::GivenClue time_out_clue(RecordId id) const;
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
  uint32_t failures_ = 0;
};

}  // namespace flakecast::verdict::index
