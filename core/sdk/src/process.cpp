#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <flakecast/error.hpp>
#include <flakecast/process.hpp>
#include <flakecast/text.hpp>
#include <utility>

namespace flakecast {
namespace {

constexpr size_t kErrorBytes = 4096;

/// One of a child's standard streams. Its input is a socket, since that can be written to with no SIGPIPE.
struct Channel {
  explicit Channel(bool to_child) {
    std::array<int, 2> ends{};
    if ((to_child ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) : pipe2(ends.data(), O_CLOEXEC)) !=
        0) {
      throw Error("no pipe can be opened: {}", std::strerror(errno));
    }
    ours = ends[0];
    theirs = ends[1];
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() {
    shut(ours);
    shut(theirs);
  }

  static void shut(int& end) {
    if (end >= 0) close(std::exchange(end, -1));
  }

  void read_into(std::string& text) {
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(ours, buffer.data(), buffer.size());
    if (count > 0) text.append(buffer.data(), count);
    if (count == 0 || (count < 0 && errno != EINTR)) shut(ours);
  }

  void write_from(std::string_view& text) {
    const ssize_t count = send(ours, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count > 0) text.remove_prefix(count);
    if (text.empty() || (count < 0 && errno != EINTR && errno != EAGAIN)) shut(ours);
  }

  int ours;
  int theirs;
};

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

/// A running program in a process group of its own, which is killed if it is still there when this ends.
class Child {
 public:
  Child(const Program& program, const std::array<int, 3>& streams) {
    std::vector<char*> arguments = pointers_to(program.command);
    arguments.push_back(nullptr);
    std::vector<char*> environment = pointers_to(program.environment);
    for (char** inherited = environ; *inherited; ++inherited) {
      const std::string_view name(*inherited, std::strcspn(*inherited, "=") + 1);
      if (std::ranges::none_of(program.environment, [&](const std::string& own) { return own.starts_with(name); }))
        environment.push_back(*inherited);
    }
    environment.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; ++stream) posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    if (!program.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, program.directory.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    const int failure =
        posix_spawnp(&id_, arguments.front(), &actions, &attributes, arguments.data(), environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) throw Error("{} cannot be started: {}", program.command.front(), std::strerror(failure));
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (ended_) return;
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  /// Sets `status` if it has.
  bool has_ended(int& status) {
    int raw = 0;
    if (!ended_ && waitpid(id_, &raw, WNOHANG) != 0) {
      ended_ = true;
      status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
    }
    return ended_;
  }

 private:
  pid_t id_ = 0;
  bool ended_ = false;
};

}  // namespace

std::string ProgramResult::describe_failure() const {
  const std::string_view last_line = trim(split(trim(errors), '\n').back());
  return fmt::format("exited with status {}{}{}", status, last_line.empty() ? "" : ": ", shorten(last_line, 300));
}

ProgramResult run_program(const Program& program) {
  if (program.command.empty()) throw Error("the command is empty");
  Channel input(true);
  Channel output(false);
  Channel errors(false);
  Child child(program, {input.theirs, output.theirs, errors.theirs});
  for (Channel* channel : {&input, &output, &errors}) Channel::shut(channel->theirs);

  const std::string& name = program.command.front();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(program.timeout_s);
  ProgramResult result;
  std::string_view unsent = program.input;
  while (output.ours >= 0 || errors.ours >= 0 || !child.has_ended(result.status)) {
    if (std::chrono::steady_clock::now() > deadline) throw Error("{} did not end within {} s", name, program.timeout_s);
    if (program.cancelled && program.cancelled()) throw Error("{} was stopped", name);
    std::array<pollfd, 3> waiting{{{input.ours, POLLOUT, 0}, {output.ours, POLLIN, 0}, {errors.ours, POLLIN, 0}}};
    poll(waiting.data(), waiting.size(), output.ours >= 0 || errors.ours >= 0 ? 100 : 1);
    if (waiting[0].revents) input.write_from(unsent);
    if (waiting[1].revents) output.read_into(result.output);
    if (waiting[2].revents) errors.read_into(result.errors);
    result.errors.erase(0, result.errors.size() - std::min(result.errors.size(), kErrorBytes));
    if (result.output.size() > program.max_output_bytes)
      throw Error("{} printed more than the limit of {} MiB", name, program.max_output_bytes >> 20);
  }
  return result;
}

}  // namespace flakecast
