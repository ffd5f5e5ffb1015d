// The threads of one simulation. This is the engine's only use of OpenMP, so here its two ways of ending the
// process are closed: a thread that cannot be started, and an exception that leaves a parallel region.
#pragma once

#include <cstddef>
#include <functional>

namespace wsesim::fast {

class Team {
 public:
  // It is smaller than wanted if the system has no more threads to give. No result depends on that.
  explicit Team(int wanted);
  static int most_threads();

  int size() const { return size_; }
  // Calls `work` for that many workers at once, at most size(), and throws the first exception. Worker 0 is
  // the calling thread.
  void run(int workers, const std::function<void(int worker)>& work) const;
  // Gives each worker one stretch of the indices below `count`.
  void share(int workers, std::size_t count, const std::function<void(std::size_t index)>& work) const;

 private:
  int size_;
};

}  // namespace wsesim::fast
