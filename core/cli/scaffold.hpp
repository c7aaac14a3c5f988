#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace flakecast::cli {

/// Writes the project of a new plugin, which is named like its folder, and returns the files.
/// Throws Error, and writes nothing, if the name will not do or the folder holds anything.
std::vector<std::string> write_scaffold(const std::string& kind, const std::filesystem::path& folder, bool in_python);

}  // namespace flakecast::cli
