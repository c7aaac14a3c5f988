// Wording that the pages share.
#pragma once

#include "report/page.hpp"
#include "report/results.hpp"

namespace flakecast {

/// "97%". An estimate is never called certain, so the ends read "99%" and "1%".
std::string chance(double probability);

Tone tone_of(Cause cause);
Span severity_label(Severity severity);

/// "412 reds: 300 flaky, 112 broken", the commonest first.
Line reds_by_verdict(std::span<const uint64_t> counts);

/// "run 42", "run 42, attempt 2"
std::string run_phrase(const Table& table, const Record& record);

}  // namespace flakecast
