#pragma once

#include <functional>
#include <optional>

#include "runners/words.hpp"

namespace flakecast::hunt {

/// Whether the effect shows after just these tests, in this order.
using ShowsEffect = std::function<bool(const runners::Words& tests)>;

/// The few of `before` that the effect takes, in their order, given that it shows after all of them and not after none.
/// Each costs about log2(size) + 1 calls. Nothing if the answers do not come down to at most `most` tests.
std::optional<runners::Words> find_needed(runners::Words before, const ShowsEffect& shows, size_t most);

}  // namespace flakecast::hunt
