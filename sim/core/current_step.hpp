// Names what the process is doing for as long as the object lives, so that a long wait can say so.
#pragma once

#include <atomic>

namespace wsesim {

class CurrentStep {
 public:
  // `name` is a literal, such as "placing the vertices".
  explicit CurrentStep(const char* name) : outer_(innermost_.exchange(name)) {}
  CurrentStep(const CurrentStep&) = delete;
  CurrentStep& operator=(const CurrentStep&) = delete;
  ~CurrentStep() { innermost_ = outer_; }

  static const char* name() { return innermost_; }

 private:
  static inline std::atomic<const char*> innermost_ = "working";
  const char* outer_;
};

}  // namespace wsesim
