// The PEs and the data of one copy or stream.
#pragma once

#include <cstdint>

#include "sim/core/types.hpp"

namespace wsesim::csl {

struct Transfer {
  Coord corner;
  Mesh pes;          // How many columns and rows take part.
  Coord step{1, 1};  // From one of them to the next.
  Mesh parts;        // Of the data, in rows. Where it has one column or one row, that is broadcast.
  int values = 0;    // In each part.
  int value_bytes = 4;

  std::size_t part_bytes() const { return static_cast<std::size_t>(values) * value_bytes; }
  Coord pe(std::size_t index) const {
    const Coord place = pes.coord(index);
    return {corner.x + place.x * step.x, corner.y + place.y * step.y};
  }
  // Where the part of that PE starts in the data.
  std::size_t offset(std::size_t index) const {
    const Coord place = pes.coord(index);
    return parts.index({place.x % parts.width, place.y % parts.height}) * part_bytes();
  }
};

}  // namespace wsesim::csl
