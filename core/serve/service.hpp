#pragma once

#include "engine/engine.hpp"

namespace flakecast {

/// Scans at once and then on the config's schedule, one scan at a time, until SIGTERM or SIGINT. Between scans it
/// retries the alerts that are waiting. Throws Error only if it cannot start.
void serve(Settings settings, std::string_view address);

}  // namespace flakecast
