#pragma once

#include <flakecast/table.hpp>

namespace flakecast {

/// Whether `recovered_tests` would list more than `count`. It looks no further than it must.
bool recovered_more_than(const Table& table, const Record& record, size_t count);

}  // namespace flakecast
