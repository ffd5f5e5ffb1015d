// A sweep as its YAML file gives it: a base config, and the values that some of its keys take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/setting.hpp"

namespace wsesim {

constexpr std::int64_t kMaxSweepPoints = 100'000;

struct SchedulerSettings {
  std::vector<std::string> header;  // Directives.
  std::vector<std::string> setup;   // Shell commands.
  int tasks = 16;
  std::optional<std::int64_t> max_array_size;  // The site's, if it is not the scheduler's default.
};

struct PointLimits {
  std::optional<std::int64_t> point_seconds;
  std::optional<std::int64_t> memory_bytes;  // For all the points that run at once.
};

class SweepFile {
 public:
  explicit SweepFile(const Setting& file);

  std::size_t size() const { return chosen_.size(); }
  std::vector<std::string> keys() const;
  // One for each key. The last key varies fastest.
  std::vector<Setting> values(std::size_t point) const;
  // `unused_keys` are removed from it, in order.
  Setting config(std::size_t point, const std::vector<std::string>& unused_keys = {}) const;

  SchedulerSettings scheduler;
  PointLimits limits;

 private:
  // Keys that vary together: each is a named list, and all have one length.
  using Dimension = std::vector<Setting>;

  void add_dimension(Dimension dimension);
  void choose_points(const Setting& file, std::optional<std::int64_t> sample, std::uint64_t seed);

  Setting base_;
  std::vector<Dimension> dimensions_;
  std::vector<std::uint64_t> chosen_;  // Positions in the cross product.
};

}  // namespace wsesim
