#include "engine/shared_verdicts.hpp"

#include <fstream>
#include <sstream>

namespace flakecast::engine {
namespace {

/// Fewer are weighed in less time than it takes to hand them over.
constexpr size_t kLeastRedsToShare = 100;

/// Differs between builds, so that during an upgrade no worker takes another release's verdicts.
uint64_t id_in_store(const verdict::CacheKey& key) {
  static const size_t program = [] {
    std::ostringstream bytes;
    bytes << std::ifstream("/proc/self/exe").rdbuf();
    return std::hash<std::string_view>()(bytes.view());
  }();
  return key.fingerprint ^ program;
}

}  // namespace

SharedVerdicts::Found SharedVerdicts::find_or_claim(const verdict::CacheKey& key) {
  Found left{.is_left_to_another = true};
  Found own = memory_.find_or_claim(key);
  if (key.reds < kLeastRedsToShare) return is_for_another() ? left : own;

  const std::scoped_lock lock(mutex_);
  store::Rounds rounds = store_.rounds();
  store::Lock claim = rounds.try_claim_weighing(id_in_store(key));
  if (is_for_another() && (!claim || rounds.has_weighed(id_in_store(key)) || !rounds.status().awaits_analysis()))
    return left;
  if (own.verdicts) {
    publish(key, own.verdicts);
    return own;
  }
  if (std::string packed = rounds.load_weighed(id_in_store(key)); !packed.empty()) {
    own.verdicts = std::make_shared<const std::string>(std::move(packed));
    memory_.keep(key, own.verdicts);
    return own;
  }
  if (!claim) return left;
  claims_[key.fingerprint] = std::move(claim);
  return {};
}

void SharedVerdicts::keep(const verdict::CacheKey& key, verdict::PackedVerdicts verdicts) {
  memory_.keep(key, verdicts);
  const std::scoped_lock lock(mutex_);
  if (const auto claim = claims_.extract(key.fingerprint)) publish(key, verdicts);
}

void SharedVerdicts::publish(const verdict::CacheKey& key, const verdict::PackedVerdicts& verdicts) {
  store_.rounds().save_weighed(id_in_store(key), is_for_another() ? std::string_view(*verdicts) : "");
}

}  // namespace flakecast::engine
