#pragma once

#include "engine/engine.hpp"

namespace flakecast {

/// Tries all that a scan depends on, short of reading, sending or storing anything. Each fault is a problem.
void check_setup(Engine& engine);

}  // namespace flakecast
