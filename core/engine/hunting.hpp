#pragma once

#include "engine/task.hpp"
#include "hunt/hunt.hpp"

namespace flakecast::engine {

/// Fills in the test's whole name, and what the history knows of its failures. Without a history, or if that lacks the
/// test, the request is left as it is. Throws Error if the name fits several tests.
void recall_failures(Task& task, hunt::Request& request);

}  // namespace flakecast::engine
