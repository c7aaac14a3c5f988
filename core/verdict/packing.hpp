// One repository's verdicts as bytes that hold no number of a record, a test or a name, and so fit a later table.
#pragma once

#include "verdict/verdict_cache.hpp"
#include "verdict/verdicts.hpp"

namespace flakecast::verdict {

/// Processes that differ in it take no verdicts from each other. Raise the first part when the layout changes.
inline constexpr std::pair<int, size_t> kPackingVersion{1, sizeof(evidence::Counts)};

/// `reds` are the numbers of the repository's.
PackedVerdicts pack_verdicts(const Verdicts& verdicts, std::span<const uint32_t> reds);

/// Fills the places of those reds, and returns what they point into. Throws Error if the bytes do not fit them.
std::unique_ptr<std::pmr::memory_resource> unpack_verdicts(std::string_view packed, const History& whole,
                                                           std::span<const uint32_t> reds, Verdicts& verdicts);

}  // namespace flakecast::verdict
