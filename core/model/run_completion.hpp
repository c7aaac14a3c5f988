// What only the other records of its run can tell about a record. See flakecast/record_marks.hpp.
#pragma once

#include "model/merge.hpp"

namespace flakecast::model {

/// Applies run summaries, numbers retries and takes the marks out. Each group's first copy holds its merged fields,
/// with texts in `names`. The groups are those of one run, in the order that group_copies gives, and those that are
/// left out are removed.
void complete_run(std::vector<std::span<Copy>>& groups, TableBuilder& names);

}  // namespace flakecast::model
