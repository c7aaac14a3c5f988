// Joins the causes of flakes to the findings that they are about.
#pragma once

#include <span>

#include "model/reported_finding.hpp"

namespace flakecast::model {

/// True if the finding's subject has the name under `test` or `tests`, say, where `key` is "test".
bool is_about(const Finding& finding, const std::string& key, std::string_view name);

/// A cause that fits no finding is dropped.
void add_causes(std::span<const AddedCause> causes, std::vector<ReportedFinding>& findings);

/// Puts the sentences of its causes and its symptom after the first detail, and takes the first advice among them.
void tell_causes(ReportedFinding& finding);

}  // namespace flakecast::model
