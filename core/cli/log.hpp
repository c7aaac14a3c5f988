#pragma once

namespace flakecast {

/// Sends the log to standard error, with every line redacted.
void log_to_standard_error();

}  // namespace flakecast
