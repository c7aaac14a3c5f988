#include "engine/shared_verdicts.hpp"

namespace flakecast::engine {
namespace {

/// Fewer are weighed in less time than it takes to hand them over.
constexpr size_t kLeastRedsToShare = 100;

}  // namespace

SharedVerdicts::Found SharedVerdicts::find_or_claim(const verdict::CacheKey& key) {
  const Found left{.is_left_to_another = true};
  Found own = memory_.find_or_claim(key);
  if (key.reds < kLeastRedsToShare) return is_for_another() ? left : own;

  const std::scoped_lock lock(mutex_);
  store::Rounds rounds = store_.rounds();
  store::Lock claim = rounds.try_claim_weighing(key.fingerprint);
  if (is_for_another() && (!claim || rounds.is_weighed(key.fingerprint) || !rounds.status().awaits_analysis()))
    return left;
  if (own.verdicts) {
    publish(key, own.verdicts);
    return own;
  }
  if (std::string packed = rounds.load_weighed(key.fingerprint); !packed.empty()) {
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
  store_.rounds().save_weighed(key.fingerprint, is_for_another() ? std::string_view(*verdicts) : "");
}

}  // namespace flakecast::engine
