// A source that keeps failing, or goes silent, is an incident too.
#pragma once

#include "incidents/tracking.hpp"
#include "model/reported_finding.hpp"
#include "model/source_report.hpp"

namespace flakecast {

/// Brings the health of the configured sources up to date, and returns a finding, with no records, for each that ails.
std::vector<ReportedFinding> check_sources(std::span<const SourceReport> reports,
                                           std::map<std::string, SourceHealth>& health, const IncidentPolicy& policy,
                                           Time now);

/// The repositories that failed, or whose source failed or is silent; everything, if it is not known which those are.
BlindSpots blind_spots_of(std::span<const SourceReport> reports, const std::map<std::string, SourceHealth>& health,
                          const IncidentPolicy& policy, Time now);

}  // namespace flakecast
