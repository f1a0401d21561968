// Another validator, in a process of its own that lasts for many modules.
//
// It reads batches: the number of bytes that follow, and then for each module its size, a byte that
// says whether a reason is wanted, and the module. Sizes have 32 bits, least significant first. For
// each module it writes a line: "+" if that is valid, or else "-" and the reason.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smelt::verdicts {

struct Verdict {
  enum class Answer : std::uint8_t { NotAsked, Accepts, Refuses, Dies };

  Answer answer = Answer::NotAsked;
  std::string reason;

  [[nodiscard]] bool accepts() const { return answer == Answer::Accepts; }
  [[nodiscard]] bool refuses() const { return answer == Answer::Refuses; }
};

struct Question {
  std::string_view module;
  bool wants_reason = true;
  Verdict* verdict = nullptr;
};

class Judge {
 public:
  explicit Judge(std::vector<std::string> command) : command_(std::move(command)) {}
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;
  ~Judge() { stop(); }

  // If the process dies on a module, that is its verdict, and a new one is given the rest.
  void ask(std::span<const Question> questions);

  // The next question starts a new process.
  void stop();

 private:
  void start();
  void send(std::span<const Question> questions) const;
  std::size_t receive(std::span<const Question> questions) const;

  std::vector<std::string> command_;
  pid_t process_ = 0;
  int input_ = -1;  // the process's
  int output_ = -1;
};

}  // namespace smelt::verdicts
