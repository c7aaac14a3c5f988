#include <re2/re2.h>

#include <flakecast/cache.hpp>
#include <flakecast/process.hpp>
#include <flakecast/text.hpp>

#include "remote.hpp"

namespace flakecast::events {
namespace {

/// A shallow, bare copy in the user's cache folder, so that git fetches only new objects. It keeps no remote's
/// address, which may hold a password.
class GitRemote : public Remote {
 public:
  GitRemote(const Options& options, const Host& host)
      : host_(host),
        url_(options.text("git")),
        revision_(options.text("revision")),
        copy_(cache_folder("events", url_)) {
    if (copy_.empty()) throw Error("no folder can be made in the user's cache for a copy of the repository");
  }

  std::vector<RemoteFile> list() override {
    git({"init", "--quiet", "--bare"});
    git({"fetch", "--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head", "--", url_,
         fmt::format("+{}:refs/events", revision_.empty() ? "HEAD" : revision_)});
    const std::string tree = git({"ls-tree", "-r", "-z", "refs/events"});
    static const RE2 entry(R"((?s)100\d+ blob (\w+)\t(.*))", RE2::Latin1);
    std::vector<RemoteFile> files;
    for (const std::string_view line : split(tree, '\0')) {
      if (RemoteFile file; RE2::FullMatch({line.data(), line.size()}, entry, &file.version, &file.path))
        files.push_back(std::move(file));
    }
    return files;
  }

  std::vector<std::string> download(std::span<const RemoteFile> files) override {
    std::string wanted;
    for (const RemoteFile& file : files) wanted += file.version + '\n';
    const std::string output = git({"cat-file", "--batch=%(objectsize)"}, wanted);
    static const RE2 header(R"(\n?(\d+)\n)", RE2::Latin1);
    re2::StringPiece rest(output);
    std::vector<std::string> texts;
    for (const RemoteFile& file : files) {
      size_t size = 0;
      if (!RE2::Consume(&rest, header, &size) || size > rest.size()) throw Error("git has lost {}", file.path);
      if (rest.starts_with("version https://git-lfs"))
        throw Error("{} is kept in Git LFS, which is not read", file.path);
      texts.emplace_back(rest.data(), size);
      rest.remove_prefix(size);
    }
    return texts;
  }

 private:
  std::string git(std::vector<std::string> arguments, std::string_view input = {}) const {
    const std::string verb = arguments.front();
    arguments.insert(arguments.begin(), {"git", "--git-dir", copy_});
    ProgramResult result =
        run_program({.command = std::move(arguments),
                     .input = input,
                     .environment = {"GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file"},
                     .timeout_s = 600,
                     .max_output_bytes = kLargestRemoteRead,
                     .cancelled = [this] { return host_.cancelled(); }});
    if (result.status == 0) return std::move(result.output);
    std::string cause(split(trim(result.errors), '\n').front());
    RE2::GlobalReplace(&cause, R"(://[^/@\s]*@)", "://");
    throw Error("git {} failed: {}", verb, cause);
  }

  const Host& host_;
  std::string url_;
  std::string revision_;
  std::string copy_;
};

}  // namespace

std::unique_ptr<Remote> git_remote(const Options& options, const Host& host) {
  return std::make_unique<GitRemote>(options, host);
}

}  // namespace flakecast::events
