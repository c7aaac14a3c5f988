#include "model/whole_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <flakecast/error.hpp>
#include <random>
#include <tuple>

namespace flakecast::model {
namespace {

// These return 0, or an errno.

int write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = write(descriptor, content.data(), content.size());
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) content.remove_prefix(count);
  }
  return 0;
}

int close_after(int descriptor, int failure) { return close(descriptor) != 0 && !failure ? errno : failure; }

/// `old` is null for a new file.
int write_through_draft(const std::filesystem::path& file, std::string_view content, const struct stat* old) {
  const std::filesystem::path draft = file.parent_path() / fmt::format(".flakecast-{:08x}", std::random_device()());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
  if (descriptor < 0) return errno;
  if (old) {
    // Only root may give a file away, and some file systems have neither owners nor permissions.
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0) std::ignore = fchown(descriptor, -1, old->st_gid);
    fchmod(descriptor, old->st_mode & 0777);
  }
  int failure = write_all(descriptor, content);
  if (!failure && fsync(descriptor) != 0) failure = errno;
  failure = close_after(descriptor, failure);
  if (!failure && rename(draft.c_str(), file.c_str()) != 0) failure = errno;
  if (failure) unlink(draft.c_str());
  return failure;
}

/// The room is reserved before the first byte changes.
int write_in_place(const std::filesystem::path& file, std::string_view content, const struct stat& old) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  if (!S_ISREG(old.st_mode)) return close_after(descriptor, write_all(descriptor, content));
  const off_t size = std::ssize(content);
  int failure = size > old.st_size ? posix_fallocate(descriptor, old.st_size, size - old.st_size) : 0;
  if (!failure) failure = write_all(descriptor, content);
  if (ftruncate(descriptor, failure ? old.st_size : size) != 0 && !failure) failure = errno;
  return close_after(descriptor, failure);
}

/// Also follows a link to a file that does not exist yet.
std::filesystem::path behind_links(std::filesystem::path file) {
  std::error_code no_link;
  for (std::filesystem::path next; next = std::filesystem::read_symlink(file, no_link), !no_link;)
    file = file.parent_path() / next;
  return file;
}

int write_any_file(const std::filesystem::path& file, std::string_view content) {
  struct stat old{};
  if (stat(file.c_str(), &old) != 0)
    return errno == ENOENT ? write_through_draft(behind_links(file), content, nullptr) : errno;
  if (!S_ISREG(old.st_mode) || old.st_nlink != 1) return write_in_place(file, content, old);
  if (access(file.c_str(), W_OK) != 0) return errno;
  const int failure = write_through_draft(behind_links(file), content, &old);
  // Its folder may be closed to this user, or the file alone be mounted into a container.
  const bool stays = failure == EACCES || failure == EPERM || failure == EROFS || failure == EBUSY;
  return stays ? write_in_place(file, content, old) : failure;
}

}  // namespace

void write_whole_file(const std::filesystem::path& file, std::string_view content) {
  if (const int failure = write_any_file(file, content))
    throw Error("{}: it cannot be written: {}", file.string(), std::strerror(failure));
}

}  // namespace flakecast::model
