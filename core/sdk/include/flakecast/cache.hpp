#pragma once

#include <filesystem>
#include <string_view>

namespace flakecast {

/// A folder for one `owner` under `kind` in the user's cache folder, which only the user can read.
/// The owner's text appears nowhere in it. Empty if it cannot be made.
std::filesystem::path cache_folder(std::string_view kind, std::string_view owner);

}  // namespace flakecast
