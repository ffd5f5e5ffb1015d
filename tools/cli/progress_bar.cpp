#include "tools/cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace wsesim {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kBarColumns = 20;
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar()
    : at_terminal_(isatty(STDERR_FILENO) != 0), next_(Clock::now() + (at_terminal_ ? 1s : 60s)) {}

void ProgressBar::show(double fraction, std::string_view text) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + (at_terminal_ ? 200ms : 60'000ms);
  if (at_terminal_) {
    const std::string filled(static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * kBarColumns), '#');
    fmt::print(stderr, "{}[{:<{}}] {}", kEraseLine, filled, kBarColumns, text);
    is_drawn_ = true;
  } else {
    fmt::print(stderr, "{}\n", text);
  }
}

void ProgressBar::erase() {
  if (is_drawn_) std::fputs(kEraseLine, stderr);
  is_drawn_ = false;
}

}  // namespace wsesim
