#pragma once

#include <tsl/robin_set.h>

#include "verdict/verdicts.hpp"

namespace flakecast::verdict {

/// Turns what is believed of a red at one moment into its verdict. Several may write different reds at once.
class VerdictWriter {
 public:
  /// `verdicts` has a place for each red of the whole history, with the range of its tests set.
  VerdictWriter(const learning::Learner& learner, Verdicts& verdicts) : learner_(learner), verdicts_(verdicts) {}

  void write(const evidence::Context& context);
  /// What the verdicts that it wrote point into.
  std::unique_ptr<std::pmr::memory_resource> finish() && { return std::move(memory_); }

 private:
  void write_tests(const evidence::Context& context, const learning::Estimate& estimate, uint32_t first);
  FailureText text_of(const evidence::Context& context, const index::Failure& failure);
  /// Equal texts are kept once.
  std::string_view keep(std::string_view text);
  std::span<const KeptFact> keep(std::span<const evidence::Fact> facts);

  const learning::Learner& learner_;
  Verdicts& verdicts_;
  std::unique_ptr<std::pmr::memory_resource> memory_ = std::make_unique<std::pmr::monotonic_buffer_resource>();
  std::pmr::polymorphic_allocator<> allocator_{memory_.get()};
  tsl::robin_set<std::string_view> texts_;
};

}  // namespace flakecast::verdict
