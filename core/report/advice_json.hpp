// The JSON of `explain`, `gate`, `quarantine` and `audit`, and of the `run` topic. Each is one object.
#pragma once

#include "advice/audit.hpp"
#include "advice/gate.hpp"
#include "advice/lookup.hpp"
#include "advice/quarantine.hpp"
#include "advice/run_updates.hpp"
#include "advice/test_explanation.hpp"
#include "report/json_text.hpp"

namespace flakecast::report {

std::string explanation_json(const analysis::Analysis& analysis, const advice::LookupResult& found);
/// Sets `runs`, `failed`, `flakes` and `rate`.
void put_tally(Json& object, const Tally& tally);
/// Sets those, and the same for each of `parts`.
void put_tallies(Json& object, const History& history, const advice::TestOrJobExplanation& explanation);
/// `dashboard` is the address of the live pages, or empty.
std::string run_update_json(const History& history, const advice::RunUpdate& update, std::string_view dashboard);
std::string gate_json(const advice::GateResult& result);
std::string quarantine_json(const advice::Quarantine& quarantine);
std::string audit_json(const History& history, const advice::Audit& audit);
std::string mark_json(const marks::Mark& mark, const std::filesystem::path& file,
                      const std::optional<advice::Recovery>& recovery);

}  // namespace flakecast::report
