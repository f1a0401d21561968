// Telling the user of long work, on standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <semaphore>
#include <string>
#include <string_view>
#include <thread>

namespace smelt {

// A bar, which draws nothing unless on a terminal. Any thread may call it. It is erased when it is
// destroyed.
class Progress {
 public:
  // `total` is the amount of work, in any unit in which it takes about even time.
  Progress(std::string label, std::uint64_t total, bool enabled = true);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Records finished work, and shows `detail` after the time left.
  void advance(std::uint64_t amount = 1, std::string_view detail = {});

  [[nodiscard]] bool is_shown() const { return enabled_; }

  // Takes the bar off the screen until the next advance, so that something else can be printed.
  void erase();

 private:
  void draw(std::string_view detail);

  std::mutex mutex_;
  std::string label_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  bool enabled_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Writes a line to standard error if it is still alive after the delay.
class LateNotice {
 public:
  LateNotice(std::chrono::duration<double> delay, std::string line);
  LateNotice(const LateNotice&) = delete;
  LateNotice& operator=(const LateNotice&) = delete;
  ~LateNotice() { ended_.release(); }

 private:
  std::binary_semaphore ended_{0};
  std::jthread waiter_;
};

}  // namespace smelt
