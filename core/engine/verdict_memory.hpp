#pragma once

#include <map>
#include <mutex>

#include "verdict/verdict_cache.hpp"

namespace flakecast::engine {

/// The latest verdicts of each repository, for as long as the process runs.
class VerdictMemory final : public verdict::VerdictCache {
 public:
  Found find_or_claim(const verdict::CacheKey& key) override {
    const std::scoped_lock lock(mutex_);
    const auto entry = latest_.find(key.repo);
    if (entry == latest_.end() || entry->second.fingerprint != key.fingerprint) return {};
    return {entry->second.verdicts};
  }

  void keep(const verdict::CacheKey& key, verdict::PackedVerdicts verdicts) override {
    const std::scoped_lock lock(mutex_);
    latest_[std::string(key.repo)] = {key.fingerprint, std::move(verdicts)};
  }

 private:
  struct Entry {
    uint64_t fingerprint = 0;
    verdict::PackedVerdicts verdicts;
  };

  std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> latest_;
};

}  // namespace flakecast::engine
