// One PE's memory during a run. An array takes host memory only from its first touch until its release.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "pe/image.hpp"
#include "pe/operation.hpp"

namespace wsesim {

class Sram {
 public:
  Sram(const PeImage& image, Coord at, bool numerics) : image_(&image), at_(at), numerics_(numerics) {}

  bool keeps(Type type) const { return numerics_ || !is_float(type); }

  // Checks that a memory operand lies within its array, and fills in where.
  void locate(Place& place);
  // The array reads as its initial contents from now on.
  void release(Buffer buffer);

  // The whole array; empty if the run keeps no values of its type.
  std::span<const std::byte> bytes(Buffer buffer);
  template <class T>
  std::span<const T> values(Buffer buffer) {
    const std::span<const std::byte> raw = bytes(buffer);
    return {reinterpret_cast<const T*>(raw.data()), raw.size() / sizeof(T)};
  }

  void prefetch_table() const { prefetch(slots_.data(), slots_.size()); }

 private:
  struct Slot {
    std::unique_ptr<std::byte[]> data;
    Buffer buffer;
  };

  Slot& slot(int id, Type type);
  void fill(Slot& slot);

  const PeImage* image_;
  Coord at_;
  bool numerics_;
  std::vector<Slot> slots_;
};

// Whether two memory operands have an element in common.
bool overlap(const Operand& a, const Operand& b);

}  // namespace wsesim
