// Progress on standard error: a bar at a terminal, and in a job's log ever rarer lines, down to one a
// minute. Short work shows none.
#pragma once

#include <chrono>
#include <string_view>

namespace wsesim {

class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void show(double fraction, std::string_view text);
  // Makes way for a message.
  void erase();

 private:
  bool at_terminal_;
  bool is_drawn_ = false;
  std::chrono::steady_clock::duration pause_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace wsesim
