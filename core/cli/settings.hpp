#pragma once

#include "cli/command.hpp"
#include "engine/engine.hpp"

namespace flakecast {

/// Loads the config, and lays the command line over it. Throws Error for a mistake in either.
Settings settings_from(const Arguments& arguments);

}  // namespace flakecast
