// A plane holds one bit for each PE of a 16 x 16 tile. A PE's place in it is its lane: 16 * y + x.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "fabric/direction.hpp"

namespace wsesim::fast {

constexpr int kTileSide = 16;
constexpr int kLanes = kTileSide * kTileSide;

class alignas(32) Plane {
 public:
  Plane() : rows_{} {}
  // These are written out so that a copy is one vector move. GCC would copy the struct in two halves.
  Plane(const Plane& other) noexcept : rows_(other.rows_) {}
  Plane& operator=(const Plane& other) {
    rows_ = other.rows_;
    return *this;
  }

  friend Plane operator~(const Plane& a) { return Plane(~a.rows_); }
  friend Plane operator&(const Plane& a, const Plane& b) { return Plane(a.rows_ & b.rows_); }
  friend Plane operator|(const Plane& a, const Plane& b) { return Plane(a.rows_ | b.rows_); }
  friend Plane operator^(const Plane& a, const Plane& b) { return Plane(a.rows_ ^ b.rows_); }
  Plane& operator&=(const Plane& other) { return *this = *this & other; }
  Plane& operator|=(const Plane& other) { return *this = *this | other; }
  Plane& operator^=(const Plane& other) { return *this = *this ^ other; }

  bool any() const {
    const auto words = reinterpret_cast<Words>(rows_);
    const auto halves =
        __builtin_shufflevector(words, words, 0, 1) | __builtin_shufflevector(words, words, 2, 3);
    return (halves[0] | halves[1]) != 0;
  }
  int count() const {
    const auto words = reinterpret_cast<Words>(rows_);
    return std::popcount(words[0]) + std::popcount(words[1]) + std::popcount(words[2]) +
           std::popcount(words[3]);
  }

  bool has(unsigned lane) const { return (words()[lane / 64] >> lane % 64 & 1) != 0; }
  void set(unsigned lane) { set_if(lane, true); }
  void set_if(unsigned lane, bool value) { words()[lane / 64] |= std::uint64_t{value} << lane % 64; }
  void assign(unsigned lane, bool value) {
    Word& word = words()[lane / 64];
    word = (word & ~(std::uint64_t{1} << lane % 64)) | std::uint64_t{value} << lane % 64;
  }

  // This is one loop and not one for each word. Most calls have only a lane or two, and the end of each loop
  // is a mispredicted branch.
  void for_each_lane(auto&& visit) const {
    std::array<std::uint64_t, 4> left{words()[0], words()[1], words()[2], words()[3]};
    unsigned nonzero = unsigned{left[0] != 0} | unsigned{left[1] != 0} << 1 | unsigned{left[2] != 0} << 2 |
                       unsigned{left[3] != 0} << 3;
    while (nonzero != 0) {
      const int word = std::countr_zero(nonzero);
      const std::uint64_t bits = left[word];
      left[word] = bits & (bits - 1);
      nonzero &= nonzero - unsigned{(bits & (bits - 1)) == 0};
      visit(word * 64 + std::countr_zero(bits));
    }
  }

  // Gives each lane the bit of its neighbour on `side`. `beyond` is the same plane in the next tile that way.
  Plane of_neighbor(Direction side, const Plane& beyond) const {
    switch (side) {
      case East: return Plane(rows_ >> 1 | beyond.rows_ << 15);
      case West: return Plane(rows_ << 1 | beyond.rows_ >> 15);
      case South:
        return Plane(__builtin_shufflevector(rows_, beyond.rows_, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13,
                                             14, 15, 16));
      case North:
        return Plane(__builtin_shufflevector(beyond.rows_, rows_, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
                                             26, 27, 28, 29, 30));
      default: return *this;
    }
  }

  // The lanes along one side of a tile.
  static const Plane& edge(Direction side);
  // The sides of the tile on which it has a lane.
  Directions sides_touched() const {
    Directions sides;
    if (!any()) return sides;
    for (const Direction side : kLinkDirections) {
      if ((*this & edge(side)).any()) sides |= side;
    }
    return sides;
  }

 private:
  static_assert(std::endian::native == std::endian::little, "rows and words must number lanes alike");
  using Rows = std::uint16_t __attribute__((vector_size(32)));
  using Words = std::uint64_t __attribute__((vector_size(32)));
  using Word = std::uint64_t __attribute__((may_alias));

  explicit Plane(const Rows& rows) : rows_(rows) {}
  Word* words() { return reinterpret_cast<Word*>(&rows_); }
  const Word* words() const { return reinterpret_cast<const Word*>(&rows_); }

  Rows rows_;
};

inline const std::array<Plane, kDirections> kEdges = [] {
  std::array<Plane, kDirections> edges;
  for (const Direction side : kLinkDirections) edges[index_of(side)] = Plane().of_neighbor(side, ~Plane());
  return edges;
}();
inline const Plane& Plane::edge(Direction side) { return kEdges[index_of(side)]; }

// The lanes of a plane as a list, which is quicker to go through several times.
class LaneList {
 public:
  explicit LaneList(const Plane& plane) {
    int count = 0;
    plane.for_each_lane([&](int lane) { lanes_[count++] = static_cast<std::uint8_t>(lane); });
    count_ = count;
  }

  const std::uint8_t* begin() const { return lanes_.data(); }
  const std::uint8_t* end() const { return lanes_.data() + count_; }

  // Calls `prepare` for each lane one turn before `visit`, so that what it prefetches has time to arrive.
  void pipeline(auto&& prepare, auto&& visit) const {
    for (int i = 0; i <= count_; ++i) {
      if (i < count_) prepare(lanes_[i]);
      if (i > 0) visit(lanes_[i - 1]);
    }
  }

 private:
  std::array<std::uint8_t, kLanes> lanes_;
  int count_;
};

// Stands for the plane of a buffer or an output that does not exist.
inline const Plane kNoLanes;

}  // namespace wsesim::fast
