// What a red says of its machine: to its own repository by what is believed of it, and to the others by its record.
#pragma once

#include "verdict/evidence/context.hpp"

namespace flakecast::verdict::evidence {

/// True if something about the red itself, and not only the failures around it, points to the machine.
bool has_sign_of_machine(const Context& context);

index::RedOutline outline_by_beliefs(const Context& context, index::Scope scope);

/// From the red's record and its job's earlier ones alone.
index::RedOutline outline_by_record(const History& history, const index::SeriesIndex& series, const Red& red,
                                    const Parameters& p);

}  // namespace flakecast::verdict::evidence
