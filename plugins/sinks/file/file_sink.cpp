#include "file/file_sink.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

namespace flakecast::sinks {
namespace {

/// Throws the cause of a system call's failure.
template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(checked(open(path.c_str(), flags | O_CLOEXEC, 0666))) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int get() const { return number_; }

 private:
  int number_;
};

/// Without the lock, a line that another process is writing would look torn.
void lock_file(int file, const Host& host) {
  while (flock(file, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) checked(-1);
    if (host.cancelled()) throw Error("another process keeps it locked");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

/// What follows the last line break.
std::string unfinished_line(int file, off_t size) {
  constexpr off_t kStep = 64 << 10;
  std::string line;
  for (off_t end = size; end > 0; end -= kStep) {
    std::string block(std::min(end, kStep), '\0');
    checked(pread(file, block.data(), block.size(), end - std::ssize(block)));
    const size_t line_break = block.rfind('\n');
    if (line_break != std::string::npos) return block.substr(line_break + 1) + line;
    line.insert(0, block);
  }
  return line;
}

void write_all(int file, std::string_view text) {
  while (!text.empty()) text.remove_prefix(checked(write(file, text.data(), text.size())));
}

/// Half an alert was never acknowledged and will come again, so it is dropped. Anything else only gets its line break.
void mend_last_line(int file, off_t size) {
  const std::string line = unfinished_line(file, size);
  if (line.starts_with('{') && !nlohmann::json::accept(line)) {
    checked(ftruncate(file, size - std::ssize(line)));
  } else if (!line.empty()) {
    write_all(file, "\n");
  }
}

void append_durably(const std::filesystem::path& path, std::string_view text, const Host& host) {
  const Descriptor file(path, O_RDWR | O_APPEND | O_CREAT | O_NONBLOCK);
  lock_file(file.get(), host);
  struct stat status{};
  checked(fstat(file.get(), &status));
  if (!S_ISREG(status.st_mode)) throw Error("it is no regular file");
  mend_last_line(file.get(), status.st_size);
  write_all(file.get(), text);
  checked(fsync(file.get()));
  // A new file's name is in its folder.
  if (status.st_size == 0) checked(fsync(Descriptor(std::filesystem::absolute(path).parent_path(), O_RDONLY).get()));
}

}  // namespace

PluginInfo FileSink::info() {
  return {"file",
          "Appends each alert to a file",
          {{.name = "path", .type = OptionType::path, .help = "the file; its folder must exist", .required = true},
           {.name = "format", .fallback = "json", .help = "json, for one line an alert, or text"},
           {.name = "template", .type = OptionType::path, .help = "a Mustache file for the text format"}}};
}

FileSink::FileSink(const Options& options)
    : path_(options.text("path")),
      as_text_(options.text("format") == "text"),
      template_(options, "template", kPlainTemplate, as_is) {
  if (!as_text_ && options.text("format") != "json") throw Error(R"("format" must be json or text)");
  if (!as_text_ && !options.text("template").empty()) throw Error(R"("template" needs "format: text")");
}

Delivery FileSink::send(const Message& message, std::string_view /*receipt*/, const Host& host) try {
  append_durably(
      path_, as_text_ ? fmt::format("{} {}\n\n", message.time, template_.render(message)) : message.json + '\n', host);
  return {};
} catch (const std::runtime_error& error) {
  return {Delivery::Answer::later, fmt::format("cannot append to {}: {}", path_, error.what())};
}

}  // namespace flakecast::sinks
