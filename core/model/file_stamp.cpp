#include "model/file_stamp.hpp"

#include <fmt/format.h>

#include <flakecast/text.hpp>

namespace flakecast::model {

std::string stamp_of_files(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const auto stamp = [&](const fs::path& file) {
    return fmt::format("{} {};", fs::last_write_time(file, ignored).time_since_epoch().count(),
                       fs::file_size(file, ignored));
  };
  std::string all = fs::exists(path, ignored) ? stamp(path) : "";
  for (fs::recursive_directory_iterator entry(path, ignored), end; entry != end; entry.increment(ignored))
    all = stable_hash(all.append(stamp(entry->path())));
  return all;
}

}  // namespace flakecast::model
