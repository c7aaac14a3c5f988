#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace flakecast::verdict {

/// One repository, in one state.
struct CacheKey {
  std::string_view repo;
  uint64_t fingerprint;  ///< of all that its verdicts rest on, but for the program itself
  size_t reds;
};

/// A repository's verdicts as bytes.
using PackedVerdicts = std::shared_ptr<const std::string>;

/// Holds verdicts that were reached before, or by another process. It is called from several threads.
class VerdictCache {
 public:
  /// With neither, the caller is to weigh the repository, and then call `keep`.
  struct Found {
    PackedVerdicts verdicts{};
    bool is_left_to_another = false;  ///< which may never finish
  };

  virtual ~VerdictCache() = default;

  virtual Found find_or_claim(const CacheKey& key) = 0;
  virtual void keep(const CacheKey& key, PackedVerdicts verdicts) = 0;
  /// True if the caller only weighs for another process, and needs no verdicts itself.
  virtual bool is_for_another() const { return false; }
};

}  // namespace flakecast::verdict
