// A process that gets SIGKILL cannot stop its children, so the kernel is asked to in advance.
// PR_SET_PDEATHSIG would reach a compiler's driver, but not the programs that the driver starts.
// Signal-driven I/O can send any signal to a whole process group, and one end of a pipe counts as
// ready when the other is closed. So this process holds both ends of a pipe, the tether, each set
// to send SIGKILL to the child's group. Whichever the kernel closes first sets off the other.
//
// The child aims the tether itself, so that there is no moment at which it runs untied. posix_spawn
// has no way to say that, hence vfork.
#include "support/spawn.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "support/error.h"
#include "support/file.h"

namespace smelt {
namespace {

std::array<Descriptor, 2> make_tether() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("pipe", "cannot create", errno);
  for (const int end : ends) {
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

// All that the child needs. It shares this process's memory, and so must not allocate.
struct Plan {
  const SpawnRequest* request;
  std::string program;
  std::vector<char*> argv;
  std::vector<char*> envp;
  std::array<Descriptor, 2> tether;
  volatile int error = 0;
};

// A child that shares the terminal keeps ignoring what this process does, as under nohup.
void reset_signals(bool keep_ignored) {
  for (int number = 1; number < NSIG; ++number) {
    if (std::signal(number, SIG_DFL) == SIG_IGN && keep_ignored) std::signal(number, SIG_IGN);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// A hard limit on time kills, where a soft one would dump core.
void lower_limit(decltype(RLIMIT_CPU) resource, rlim_t most) {
  rlimit limit{};
  if (most == 0 || getrlimit(resource, &limit) != 0) return;
  limit = {std::min(limit.rlim_cur, most), std::min(limit.rlim_max, most)};
  setrlimit(resource, &limit);
}

// Returns only on failure, with errno set.
void become_program(const Plan& plan) {
  const SpawnRequest& request = *plan.request;
  if (request.own_group && setpgid(0, 0) != 0) return;
  for (const Descriptor& end : plan.tether) {
    fcntl(end.get(), F_SETOWN, request.own_group ? -getpid() : getpid());
  }
  int target = STDIN_FILENO;
  for (const int stream : request.streams) {
    if (stream >= 0 && (dup2(stream, target) < 0 || fcntl(target, F_SETFD, 0) != 0)) return;
    ++target;
  }
  if (!request.directory.empty() && chdir(request.directory.c_str()) != 0) return;
  lower_limit(RLIMIT_CPU, request.limits.cpu_seconds);
  lower_limit(RLIMIT_DATA, request.limits.memory_bytes);
  reset_signals(!request.own_group);
  execve(plan.program.c_str(), plan.argv.data(), plan.envp.data());
}

// Signals are blocked meanwhile, so that none of this process's handlers runs in the child.
pid_t start(Plan& plan) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (pid == 0) {
    become_program(plan);
    plan.error = errno;
    _exit(127);
  }
  if (pid < 0) plan.error = errno;
  if (pid > 0 && plan.error != 0) waitpid(pid, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return pid;
}

}  // namespace

Child spawn(SpawnRequest request) {
  const std::string& name = request.arguments[0];
  // A path is left as it is, since it is relative to the child's directory.
  const auto program = name.find('/') != std::string::npos ? fs::path(name) : find_program(name);
  if (!program) throw os_error(name, "cannot run", ENOENT);
  // If the parent left this ignored, the kernel would discard the child's exit status.
  std::signal(SIGCHLD, SIG_DFL);

  Plan plan = {&request, *program, pointers_to(request.arguments), pointers_to(request.environment),
               make_tether()};
  const pid_t pid = start(plan);
  if (plan.error != 0) throw os_error(name, "cannot run", plan.error);
  return {pid, std::move(plan.tether)};
}

}  // namespace smelt
