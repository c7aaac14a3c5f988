#pragma once

#include <filesystem>
#include <string_view>

namespace flakecast::model {

/// Gives a file this content, or throws Error and leaves it as it was, even on a full disk. A link is followed, and
/// the file keeps its permissions. A device or a pipe is simply written to.
void write_whole_file(const std::filesystem::path& file, std::string_view content);

}  // namespace flakecast::model
