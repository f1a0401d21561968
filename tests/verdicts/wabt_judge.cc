// wabt's verdict on each module. judge.h describes the input and the output. It is a program of its
// own because wabt can crash, or never return, on a module that is not valid.
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>
#include <wabt/binary-reader-ir.h>
#include <wabt/binary-reader.h>
#include <wabt/ir.h>
#include <wabt/validator.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <string>
#include <string_view>

namespace {

std::string verdict_on(std::string_view bytes) {
  wabt::Features features;
  features.EnableAll();
  features.disable_gc();
  features.disable_compact_imports();
  features.disable_code_metadata();
  wabt::ReadBinaryOptions options;
  options.features = features;
  options.fail_on_custom_section_error = false;
  wabt::Errors errors;
  wabt::Module module;
  if (Succeeded(ReadBinaryIr("", bytes.data(), bytes.size(), options, &errors, &module)) &&
      Succeeded(ValidateModule(&module, &errors, wabt::ValidateOptions(features)))) {
    return "+\n";
  }
  const auto error = std::ranges::find(errors, wabt::ErrorLevel::Error, &wabt::Error::error_level);
  std::string reason = error == errors.end() ? "" : error->message;
  std::ranges::replace(reason, '\n', ' ');
  return "-" + reason + "\n";
}

std::size_t size_at(std::string_view bytes) {
  std::size_t size = 0;
  for (int i = 3; i >= 0; --i) size = size << 8 | static_cast<unsigned char>(bytes[i]);
  return size;
}

bool read_exactly(std::string& bytes, std::size_t size) {
  bytes.resize(size);
  return std::fread(bytes.data(), 1, size, stdin) == size;
}

void set_limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  const rlimit limit = {most, most};
  setrlimit(resource, &limit);
}

std::string answers;

void write_answers() {
  if (write(STDOUT_FILENO, answers.data(), answers.size()) < 0) _exit(1);
}

// The first module that has no answer is the one at fault.
void die(int /*signal*/) {
  write_answers();
  _exit(1);
}

void answer_before_dying() {
  static char room[1 << 16];
  const stack_t stack = {.ss_sp = room, .ss_flags = 0, .ss_size = sizeof room};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = die;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT, SIGPROF})
    sigaction(signal, &action, nullptr);
}

}  // namespace

int main() {
  close(STDERR_FILENO);
  set_limit(RLIMIT_AS, 256U << 20);
  set_limit(RLIMIT_STACK, 1U << 20);
  answer_before_dying();
  for (std::string batch; read_exactly(batch, 4) && read_exactly(batch, size_at(batch));) {
    for (std::string_view left = batch; !left.empty(); left.remove_prefix(5 + size_at(left))) {
      // In processor time, a thousand times what a module needs.
      const itimerval patience = {.it_interval = {}, .it_value = {.tv_sec = 0, .tv_usec = 100'000}};
      const itimerval none = {};
      setitimer(ITIMER_PROF, &patience, nullptr);
      const std::string answer = verdict_on(left.substr(5, size_at(left)));
      setitimer(ITIMER_PROF, &none, nullptr);
      answers += answer;
    }
    write_answers();
    answers.clear();
  }
  return 0;
}
