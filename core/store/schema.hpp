#pragma once

#include "store/connection.hpp"

namespace flakecast {

/// Connects to a store of this release's schema. A writer creates or migrates it; to a reader, one that does not
/// exist is empty. Throws Error, and leaves the file as it was, if it is newer or another program's.
std::unique_ptr<Connection> open_current_schema(const StoreOptions& options);

}  // namespace flakecast
