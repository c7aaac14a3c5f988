#pragma once

#include "engine/task.hpp"

namespace flakecast::engine {

/// Divides the weighing of a round's repositories among the workers. Each claims one at a time with a lock of the
/// store's. A helper leaves its verdicts in the store, and the worker that ends the round only a sign that it has them.
class SharedVerdicts final : public verdict::VerdictCache {
 public:
  enum class Part { ends_round, helps };

  /// Nothing else may use the task's store while verdicts are weighed.
  SharedVerdicts(Task& task, Part part)
      : store_(task.store(store::Access::write)), memory_(task.engine().verdict_memory()), part_(part) {}

  Found find_or_claim(const verdict::CacheKey& key) override;
  void keep(const verdict::CacheKey& key, verdict::PackedVerdicts verdicts) override;
  bool is_for_another() const override { return part_ == Part::helps; }

 private:
  void publish(const verdict::CacheKey& key, const verdict::PackedVerdicts& verdicts);

  store::Store& store_;
  VerdictMemory& memory_;
  Part part_;
  std::mutex mutex_;  ///< for the store and the claims
  std::map<uint64_t, store::Lock> claims_;
};

}  // namespace flakecast::engine
