#pragma once

#include <formats/report.hpp>

#include "client/json_fields.hpp"

namespace flakecast::github {

/// The index of the job that uploaded the artifact, going by time and then by name; nothing if that is not certain.
std::optional<size_t> uploader_of(const Json& artifact, const Json& jobs);

struct ZippedReports {
  std::map<std::string, reports::Report> sound;  ///< by their paths
  std::string fault;                             ///< of the first report that is bad; empty if none is
};

/// Throws Error if the zip is damaged or unpacks to more than the limit.
ZippedReports reports_in(std::string_view zip);

}  // namespace flakecast::github
