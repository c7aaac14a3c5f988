// One repository's verdicts as bytes that hold no number of a record, a test or a name, and so fit a later table.
// Only the same build of the program can read them.
#pragma once

#include "verdict/verdict_cache.hpp"
#include "verdict/verdicts.hpp"

namespace flakecast::verdict {

/// `reds` are the numbers of the repository's.
PackedVerdicts pack_verdicts(const Verdicts& verdicts, const History& whole, std::span<const uint32_t> reds);

/// Fills the places of those reds, and returns what they point into. Throws Error if the bytes do not fit them.
std::unique_ptr<std::pmr::memory_resource> unpack_verdicts(std::string_view packed, const History& whole,
                                                           std::span<const uint32_t> reds, Verdicts& verdicts);

}  // namespace flakecast::verdict
