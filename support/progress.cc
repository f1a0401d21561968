// Drawing the progress bar.
#include "support/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "support/file.h"
#include "support/text.h"

namespace smelt {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";
constexpr int kBarWidth = 24;

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::string label, std::uint64_t total, bool enabled)
    : label_(std::move(label)),
      total_(total),
      enabled_(enabled && total > 0 && isatty(STDERR_FILENO) != 0 &&
               environment_variable("TERM") != "dumb") {
  draw({});
}

Progress::~Progress() { erase(); }

void Progress::advance(std::uint64_t amount, std::string_view detail) {
  const std::scoped_lock lock(mutex_);
  done_ = std::min(total_, done_ + amount);
  draw(detail);
}

void Progress::erase() {
  if (enabled_) std::fputs(kEraseLine, stderr);
}

void Progress::draw(std::string_view detail) {
  if (!enabled_) return;
  const double part = static_cast<double>(done_) / static_cast<double>(total_);
  const std::string filled(static_cast<std::size_t>(part * kBarWidth), '=');
  std::string line = fmt::format("{} [{:<{}}] {:3.0f}%", label_, filled, kBarWidth, part * 100);
  if (done_ > 0) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
    const auto left = static_cast<std::uint64_t>(spent.count() * (1 - part) / part);
    line += fmt::format("  {}:{:02} left", left / 60, left % 60);
  }
  if (!detail.empty()) line += fmt::format("  {}", detail);
  std::fputs((kEraseLine + printable(line).substr(0, terminal_width() - 1)).c_str(), stderr);
}

LateNotice::LateNotice(std::chrono::duration<double> delay, std::string line)
    : waiter_([this, delay, line = std::move(line)] {
        if (!ended_.try_acquire_for(delay)) std::fputs((line + '\n').c_str(), stderr);
      }) {}

}  // namespace smelt
