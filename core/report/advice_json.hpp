// The JSON of `explain`, `gate`, `quarantine` and `audit`, and of the `run` topic. Each is one object.
#pragma once

#include "advice/audit.hpp"
#include "advice/gate.hpp"
#include "advice/lookup.hpp"
#include "advice/quarantine.hpp"
#include "advice/run_news.hpp"

namespace flakecast {

std::string explanation_json(const Judged& judged, const Referent& referent);
/// `page` is the run's address in the dashboard, or empty.
std::string run_news_json(const History& history, const RunNews& news, std::string_view page);
std::string gate_json(const GateResult& result);
std::string quarantine_json(const Quarantine& quarantine);
std::string audit_json(const History& history, const Audit& audit);
std::string mark_json(const Mark& mark, const std::filesystem::path& file);

}  // namespace flakecast
