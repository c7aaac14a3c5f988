// What a task may see if its scope names repositories. Each function changes nothing where it names none.
#pragma once

#include "engine/task.hpp"

namespace flakecast::engine {

/// Keeps the incidents that lie wholly in the scope's repositories, except those about machines, which are shared.
void confine(std::vector<model::Incident>& incidents, const Scope& scope);

/// Keeps the marks that apply to the scope. One that names no repository loses its free text, which may be about any.
void confine(std::vector<marks::Mark>& marks, const Scope& scope);

/// Drops the marks that name no repository, and a test that the confined history lacks: it may be another's.
void drop_marks_of_other_tests(std::vector<marks::Mark>& marks, const Scope& scope, const Table& history);

/// For records that come from files. The store's are chosen by its query.
void confine(TableBuilder& records, const Scope& scope);

}  // namespace flakecast::engine
