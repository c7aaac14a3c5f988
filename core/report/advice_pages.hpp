// What `explain`, `gate`, `quarantine` and `audit` show to people.
#pragma once

#include "advice/audit.hpp"
#include "advice/gate.hpp"
#include "advice/lookup.hpp"
#include "advice/quarantine.hpp"
#include "report/page.hpp"

namespace flakecast {

void write_explanation(Page& page, const Judged& judged, const Referent& referent);
void write_gate(Page& page, const GateResult& result);
void write_quarantine(Page& page, const Quarantine& quarantine);
void write_audit(Page& page, const History& history, const Audit& audit);

/// The workflow commands by which GitHub Actions shows each failure beside the change.
void write_gate_annotations(std::ostream& out, const GateResult& result);

}  // namespace flakecast
