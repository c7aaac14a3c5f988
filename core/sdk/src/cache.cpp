#include <cstdlib>
#include <flakecast/cache.hpp>
#include <flakecast/text.hpp>

namespace flakecast {

std::filesystem::path cache_folder(std::string_view kind, std::string_view owner) {
  namespace fs = std::filesystem;
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if ((!cache || !*cache) && (!home || !*home)) return {};
  const fs::path root = (cache && *cache ? fs::path(cache) : fs::path(home) / ".cache") / "flakecast";
  const fs::path folder = root / kind / stable_hash(owner);
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (!failure) fs::permissions(root, fs::perms::owner_all, failure);
  return failure ? fs::path() : folder;
}

}  // namespace flakecast
