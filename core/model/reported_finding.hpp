#pragma once

#include <flakecast/finding.hpp>
#include <flakecast/history.hpp>

#include "model/incident.hpp"

namespace flakecast::model {

Cost cost_of(const std::vector<RecordId>& records, const History& history);

/// A finding, with what the host adds to it. Its records ascend, and its subject has `repos`.
/// It has a `resolution` and an `ended_at` if, and only if, it is resolved.
struct ReportedFinding : Finding {
  std::string id{};
  std::string detector{};  ///< the plugin or rule that found it
  Time first_seen = 0;
  Time last_seen = 0;
  Cost cost{};
  Texts owners{};
  std::optional<FlakeCause> symptom{};  ///< what kind of flake its messages show
};

/// Throws Error if the finding names no record, or one that does not exist.
ReportedFinding complete_finding(Finding finding, std::string detector, const History& history);

/// Orders findings by how grave they are. It is their severity, except that a broken trunk outranks any flakiness.
int gravity_of(Severity severity, std::optional<Role> role);

/// True if `a` is a better link than `b` for a red with this verdict: it is about the same cause, or else graver.
bool explains_better(const ReportedFinding& a, const ReportedFinding& b, Cause cause);
/// False for broken code and a finding about flakes or machines, which lists the red for something else.
bool can_explain(const ReportedFinding& finding, Cause cause);

/// Open before resolved, then gravest, then costliest. Findings that share an id get ids of their own,
/// and titles name their repositories if there are several.
void rank_findings(std::vector<ReportedFinding>& findings);

}  // namespace flakecast::model
