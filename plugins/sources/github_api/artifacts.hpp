#pragma once

#include <formats/report.hpp>

#include "json_fields.hpp"

namespace flakecast::github {

/// The index of the job that uploaded the artifact, going by time and then by name; nothing if that is not certain.
std::optional<size_t> uploader_of(const Json& artifact, const Json& jobs);

/// The reports in a zip, by their paths. Throws Error if it is damaged or unpacks to more than the limit,
/// or if a report in it is.
std::map<std::string, reports::Report> reports_in(std::string_view zip);

}  // namespace flakecast::github
