// One poll loop over a child's output, its end, its deadline and Ctrl-C.
#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>
#include <string_view>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/spawn.h"

namespace smelt {
namespace {

using Clock = std::chrono::steady_clock;

Descriptor open_stream(const std::filesystem::path& path, int access) {
  Descriptor file(open(path.c_str(), access | O_CLOEXEC));
  if (!file) throw os_error(path.native(), "cannot open", errno);
  return file;
}

// One of the child's output streams, and the pipe that captures it.
class Output {
 public:
  Output(Stream stream, std::string& text, std::size_t limit) : text_(&text), limit_(limit) {
    if (stream == Stream::Discard) writer_ = open_stream("/dev/null", O_WRONLY);
    if (stream != Stream::Capture) return;
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("pipe", "cannot create", errno);
    reader_ = Descriptor(ends[0]);
    writer_ = Descriptor(ends[1]);
    fcntl(reader_.get(), F_SETFL, O_NONBLOCK);
  }

  [[nodiscard]] int writer() const { return writer_.get(); }
  void close_writer() { writer_.reset(); }
  [[nodiscard]] int reader() const { return reader_.get(); }

  // Takes what is waiting, up to a bound that keeps an endless writer from holding the loop.
  void drain() {
    std::array<char, 1 << 16> buffer;
    for (int round = 0; reader_ && round < 16; ++round) {
      const ssize_t count = read(reader_.get(), buffer.data(), buffer.size());
      if (count == 0) reader_.reset();
      if (count <= 0) return;
      text_->append(buffer.data(),
                    std::min(static_cast<std::size_t>(count), limit_ - text_->size()));
    }
  }

 private:
  std::string* text_;
  std::size_t limit_;
  Descriptor reader_;
  Descriptor writer_;
};

std::vector<std::string> changed_environment(const std::vector<std::string>& changes) {
  const auto name_of = [](std::string_view entry) { return entry.substr(0, entry.find('=')); };
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : changes) {
    std::erase_if(entries, [&](const std::string& old) { return name_of(old) == name_of(change); });
    if (name_of(change) != change) entries.push_back(change);
  }
  return entries;
}

Child start_child(const std::vector<std::string>& arguments, const ProcessOptions& options,
                  Output& out, Output& err) {
  const Descriptor in = options.input.empty() ? Descriptor() : open_stream(options.input, O_RDONLY);
  Child child = spawn({.arguments = arguments,
                       .environment = changed_environment(options.environment),
                       .directory = options.directory,
                       .streams = {in.get(), out.writer(), err.writer()},
                       .own_group = options.own_group,
                       .limits = options.limits});
  out.close_writer();
  err.close_writer();
  return child;
}

// Leaves the child unreaped, so that its number still names its group.
bool has_ended(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid == pid;
}

Seconds to_seconds(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

std::string ProcessResult::ending() const {
  if (timed_out) return "timed out";
  if (signal == 0) return "exited with status " + std::to_string(exit_code);
  return "was killed by signal " + std::to_string(signal) + " (" + strsignal(signal) + ")";
}

ProcessResult run_process(const std::vector<std::string>& arguments,
                          const ProcessOptions& options) {
  const DeferInterrupts defer;
  check_interrupt();
  ProcessResult result;
  Output out(options.out, result.out, options.capture_limit);
  Output err(options.err, result.err, options.capture_limit);
  const Clock::time_point start = Clock::now();
  const Child child = start_child(arguments, options, out, err);
  const pid_t pid = child.pid;

  // A kernel without pidfd_open is asked for the child's end every millisecond.
  const Descriptor ended(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  while (!has_ended(pid)) {
    double wait_ms = ended ? 60'000 : 1;
    if (options.timeout) {
      const Seconds left = *options.timeout - (Clock::now() - start);
      result.timed_out = left.count() <= 0;
      if (result.timed_out) break;
      wait_ms = std::min(wait_ms, std::ceil(left.count() * 1000));
    }
    std::array<pollfd, 4> watched = {{{interrupt_descriptor(), POLLIN, 0},
                                      {ended.get(), POLLIN, 0},
                                      {out.reader(), POLLIN, 0},
                                      {err.reader(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), static_cast<int>(wait_ms));
    if (watched[0].revents != 0) break;
    out.drain();
    err.drain();
  }
  result.wall_time = Clock::now() - start;

  kill(options.own_group ? -pid : pid, SIGKILL);
  int status = 0;
  rusage usage{};
  while (wait4(pid, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  check_interrupt();
  out.drain();
  err.drain();
  if (WIFEXITED(status) && !result.timed_out) result.exit_code = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  result.cpu_time = to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime);
  result.peak_memory = static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
  return result;
}

}  // namespace smelt
