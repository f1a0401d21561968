#include "tests/verdicts/judge.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace smelt::verdicts {
namespace {

std::string size_of(std::string_view bytes) {
  std::string size;
  for (int shift = 0; shift < 32; shift += 8) size += static_cast<char>(bytes.size() >> shift);
  return size;
}

[[noreturn]] void fail(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

}  // namespace

void Judge::start() {
  int in[2];
  int out[2];
  if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0) fail(errno, "cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
  std::vector<char*> arguments(command_.size() + 1);
  for (std::size_t i = 0; i < command_.size(); ++i) arguments[i] = command_[i].data();
  const int error =
      posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(in[0]);
  close(out[1]);
  input_ = in[1];
  output_ = out[0];
  if (error != 0) fail(error, "cannot start " + command_[0]);
}

void Judge::stop() {
  if (process_ == 0) return;
  close(input_);
  close(output_);
  waitpid(process_, nullptr, 0);
  process_ = 0;
}

// The process reads a whole batch before it answers, so neither side waits for the other for ever.
void Judge::send(std::span<const Question> questions) const {
  std::string batch;
  for (const Question& question : questions) {
    batch += size_of(question.module) + (question.wants_reason ? '\1' : '\0');
    batch += question.module;
  }
  batch.insert(0, size_of(batch));
  for (std::string_view left = batch; !left.empty();) {
    const ssize_t written = write(input_, left.data(), left.size());
    if (written < 0) fail(errno, "cannot write to " + command_[0]);
    left.remove_prefix(written);
  }
}

// Returns how many were answered.
std::size_t Judge::receive(std::span<const Question> questions) const {
  std::size_t answered = 0;
  std::string line;
  char buffer[4096];
  for (ssize_t size = 0;
       answered < questions.size() && (size = read(output_, buffer, sizeof buffer)) > 0;) {
    for (const char byte : std::string_view(buffer, size)) {
      line += byte;
      if (byte != '\n') continue;
      *questions[answered++].verdict = {
          line[0] == '+' ? Verdict::Answer::Accepts : Verdict::Answer::Refuses,
          line.substr(1, line.size() - 2)};
      line.clear();
    }
  }
  return answered;
}

void Judge::ask(std::span<const Question> questions) {
  while (!questions.empty()) {
    if (process_ == 0) start();
    send(questions);
    const std::size_t answered = receive(questions);
    if (answered == questions.size()) return;
    *questions[answered].verdict = {Verdict::Answer::Dies};
    questions = questions.subspan(answered + 1);
    stop();
  }
}

}  // namespace smelt::verdicts
