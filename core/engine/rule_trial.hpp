#pragma once

#include "engine/engine.hpp"
#include "rules/rule_trial.hpp"

namespace flakecast {

/// Scans the engine's history twice, without the rules at `path` and with them, and shows `report` the difference.
/// They may already be among the engine's rules. Nothing is stored or sent. Throws Error for a mistake in them.
void try_rules(Engine& engine, const std::filesystem::path& path, const std::function<void(const RuleTrial&)>& report);

}  // namespace flakecast
