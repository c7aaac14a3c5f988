// How several workers share one source by repository. The keys are those of its state, and are never stored.
#pragma once

#include <string_view>

namespace flakecast::sharing {

/// If this is set, save the repositories under `kRepos`, one a line, and read nothing.
/// A source that reads instead is one share.
inline constexpr std::string_view kListRepos = "flakecast.list_repos";
inline constexpr std::string_view kRepos = "flakecast.repos";
/// If this is set, read only the repository that it names, and start each cursor's key with that name and a space.
inline constexpr std::string_view kOnlyRepo = "flakecast.only_repo";

}  // namespace flakecast::sharing
