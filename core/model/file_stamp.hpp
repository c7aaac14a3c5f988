#pragma once

#include <filesystem>
#include <string>

namespace flakecast::model {

/// Differs once the file, or any in the folder, has changed. Empty if there is none.
std::string stamp_of_files(const std::filesystem::path& path);

}  // namespace flakecast::model
