#include "tools/cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "sim/core/text.hpp"

namespace wsesim {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kBarColumns = 20;
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar()
    : at_terminal_(isatty(STDERR_FILENO) != 0),
      pause_(at_terminal_ ? 1s : 2s),
      next_(Clock::now() + pause_) {}

void ProgressBar::show(double fraction, std::string_view text) {
  if (Clock::now() < next_) return;
  pause_ = at_terminal_ ? 200ms : std::min<Clock::duration>(2 * pause_, 60s);
  next_ = Clock::now() + pause_;
  if (at_terminal_) {
    const std::string filled(static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * kBarColumns), '#');
    fmt::print(stderr, "{}[{:<{}}] {}", kEraseLine, filled, kBarColumns, printable(text));
    is_drawn_ = true;
  } else {
    fmt::print(stderr, "{}\n", printable(text));
  }
}

void ProgressBar::erase() {
  if (is_drawn_) std::fputs(kEraseLine, stderr);
  is_drawn_ = false;
}

}  // namespace wsesim
