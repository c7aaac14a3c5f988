#include "runners/supervision.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <flakecast/error.hpp>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

namespace flakecast::runners {
namespace {

/// How long a program has to tear its fixtures down.
constexpr std::chrono::seconds kGrace{2};

std::atomic<int> caught_signal = 0;

std::set<pid_t> own_children() {
  std::set<pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line, '\0');
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    char state = 0;
    if (pid_t parent = 0; fields >> state >> parent && parent == getpid()) children.insert(std::stoi(name));
  }
  return children;
}

/// As a subreaper this process inherits each orphan, so ending its children until none is left ends them all.
void end_children_except(const std::set<pid_t>& spared) {
  for (bool found = true; found;) {
    found = false;
    for (const pid_t child : own_children()) {
      if (spared.contains(child) || kill(child, SIGKILL) != 0) continue;
      waitpid(child, nullptr, 0);
      found = true;
    }
  }
}

std::vector<char*> as_arguments(Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start_in_own_group(Launch launch, const std::filesystem::path& folder) {
  Words environment = launch.environment;
  for (char** inherited = environ; *inherited; ++inherited) {
    const std::string_view name(*inherited, std::strcspn(*inherited, "=") + 1);
    const auto replaces = [&](const std::string& own) { return own.starts_with(name); };
    if (name != "FLAKECAST_TOKEN=" && std::ranges::none_of(launch.environment, replaces))
      environment.emplace_back(*inherited);
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (folder / "stdout").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (folder / "stderr").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  pid_t id = 0;
  const int failure = posix_spawnp(&id, launch.command.front().c_str(), &files, &attributes,
                                   as_arguments(launch.command).data(), as_arguments(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure) throw Error("{} cannot be started: {}", launch.command.front(), std::strerror(failure));
  return id;
}

/// False if it gave up first.
template <class GivesUp>
bool wait_for_exit(pid_t id, int& status, GivesUp gives_up) {
  int raw = 0;
  while (waitpid(id, &raw, WNOHANG) == 0) {
    if (gives_up()) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
  return true;
}

}  // namespace

Supervisor::Supervisor() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  struct sigaction action{};
  action.sa_handler = [](int number) { caught_signal = number; };
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &former_[i]);
    if (former_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &action, nullptr);  // as under nohup
  }
}

Supervisor::~Supervisor() {
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &former_[i], nullptr);
  if (const int number = caught_signal.exchange(0)) std::raise(number);
}

bool Supervisor::is_interrupted() { return caught_signal != 0; }

Ending Supervisor::run(const Launch& launch, const std::filesystem::path& folder, Clock::time_point deadline) {
  const std::set<pid_t> earlier = own_children();  // a shell's, if it ended in `exec`
  const pid_t id = start_in_own_group(launch, folder);
  Ending ending;
  ending.stopped = !wait_for_exit(id, ending.status, [&] { return is_interrupted() || Clock::now() > deadline; });
  if (ending.stopped) {
    kill(-id, SIGINT);
    if (!wait_for_exit(id, ending.status, [end = Clock::now() + kGrace] { return Clock::now() > end; }))
      kill(-id, SIGKILL);
  }
  end_children_except(earlier);
  return ending;
}

}  // namespace flakecast::runners
