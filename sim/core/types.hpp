// Quantities that every room shares.
#pragma once

#include <fmt/core.h>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace wsesim {

// A moment, counted in clock cycles from the start of a run. Durations are plain integers.
enum class Cycle : std::int64_t {};
constexpr Cycle kNever{std::numeric_limits<std::int64_t>::max()};
constexpr std::int64_t count_of(Cycle cycle) { return static_cast<std::int64_t>(cycle); }
constexpr Cycle operator+(Cycle cycle, std::int64_t cycles) { return Cycle{count_of(cycle) + cycles}; }
constexpr std::int64_t operator-(Cycle later, Cycle earlier) { return count_of(later) - count_of(earlier); }

// The position of a PE. x grows east and y grows south.
struct Coord {
  int x = 0;
  int y = 0;
  friend constexpr bool operator==(Coord, Coord) = default;
};

// A rectangle of PEs, numbered `y * width + x`.
struct Mesh {
  int width = 1;
  int height = 1;

  constexpr std::size_t size() const { return static_cast<std::size_t>(width) * height; }
  constexpr bool contains(Coord at) const { return at.x >= 0 && at.x < width && at.y >= 0 && at.y < height; }
  constexpr std::size_t index(Coord at) const { return static_cast<std::size_t>(at.y) * width + at.x; }
  constexpr Coord coord(std::size_t index) const {
    return {static_cast<int>(index % width), static_cast<int>(index / width)};
  }
  friend constexpr bool operator==(Mesh, Mesh) = default;
};

// A rectangle of PEs within a mesh.
struct Region {
  Coord origin;
  Mesh size;

  constexpr Coord within(Coord at) const { return {at.x - origin.x, at.y - origin.y}; }
  constexpr bool contains(Coord at) const { return size.contains(within(at)); }
};

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace wsesim

template <>
struct fmt::formatter<wsesim::Coord> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(wsesim::Coord at, format_context& context) const {
    return fmt::format_to(context.out(), "({}, {})", at.x, at.y);
  }
};

template <>
struct fmt::formatter<wsesim::Cycle> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(wsesim::Cycle cycle, format_context& context) const {
    return fmt::format_to(context.out(), "{}", wsesim::count_of(cycle));
  }
};
