#pragma once

#include <flakecast/table_builder.hpp>

#include "client/json_fields.hpp"

namespace flakecast::github {

/// Adds a record for each job that RunFetcher gave; or one for the whole run, if it failed with no job at all.
void add_run_records(const std::string& repo, const Json& run, const Json& jobs, TableBuilder& batch);

}  // namespace flakecast::github
