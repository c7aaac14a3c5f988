#pragma once

#include "field_map.hpp"

namespace flakecast::events {

struct JobList {
  Json jobs = Json::array();
  bool cut_off = false;  ///< it ended in an ellipsis, and holds what stood before that
};

/// Reads a list of jobs from a table's cell: JSON, or the same as Python prints it. Throws Error.
JobList parse_job_list(std::string_view cell);

}  // namespace flakecast::events
