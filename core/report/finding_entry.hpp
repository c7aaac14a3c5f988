#pragma once

#include "report/page.hpp"
#include "report/results.hpp"

namespace flakecast {

/// An entry of its own: what, since when, how sure, the cost, the evidence, and what to do.
void write_finding_in_full(Page& page, const ReportedFinding& finding, const History& history);
/// One row.
void write_finding_in_brief(Page& page, const ReportedFinding& finding);

}  // namespace flakecast
