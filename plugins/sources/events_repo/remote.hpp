// Events that are kept elsewhere: in a git repository or a Hugging Face dataset.
#pragma once

#include <flakecast/plugin.hpp>
#include <functional>
#include <span>

namespace flakecast::events {

struct RemoteFile {
  std::string path;
  std::string version;  ///< changes with the content
};

class Remote {
 public:
  virtual ~Remote() = default;

  virtual std::vector<RemoteFile> list() = 0;
  /// The contents of some of the listed files, in their order.
  virtual std::vector<std::string> download(std::span<const RemoteFile> files) = 0;
};

std::unique_ptr<Remote> git_remote(const Options& options, const Host& host);
std::unique_ptr<Remote> dataset_remote(const Options& options, const Host& host);

/// Calls `read` for each data file under `folder` that is new or changed since the saved cursors, the newest
/// names first. A cursor covers one folder, and is saved after the records that it stands for.
void read_new_files(Remote& remote, const std::string& folder, const Host& host,
                    const std::function<void(const Input&)>& read);

inline constexpr size_t kLargestRemoteRead = size_t{1} << 30;

}  // namespace flakecast::events
