// The configuration registers that a program can read and write, by word address. Few of the machine's are
// public. Those that the vendor's examples describe are here, and <tile_config> has a range of its own.
#pragma once

#include <cstdint>

#include "fabric/routing.hpp"
#include "kernels/csl/ir/color_config.hpp"
#include "kernels/csl/options.hpp"

namespace wsesim::csl {

struct ConfigRegister {
  enum class Kind : std::uint8_t {
    Unknown,
    // `index` is a colour.
    ColorWord,  // One of the words of its ColorConfig.
    Wse2Color,
    Wse2Switch,
    // `index` is a queue.
    InputColor,
    OutputColor,
    Wse2InputQueue,
    Wse3OutputQueue,
    // `index` is 0 for input queues or the low half, and 1 for output queues or the high half.
    QueueStatus,
    Flushed,
    TornDown,
    TaskPriority,  // `index` is a signal.
  };

  Kind kind = Kind::Unknown;
  int index = 0;
  int word = 0;

  static ConfigRegister at(int address, Arch arch);
  bool is_of_color() const { return kind >= Kind::ColorWord && kind <= Kind::Wse2Switch; }
  bool rebinds() const {
    return kind == Kind::InputColor || kind == Kind::OutputColor || kind == Kind::Wse3OutputQueue;
  }
  // These two are for a colour's registers.
  std::uint16_t read(const ColorConfig& config) const;
  void write(ColorConfig& config, std::uint16_t value) const;
  bool restarts_filter() const;
};

Routing routing_of(const ColorConfig& config);
// Takes over what the router changes by itself: the switch's position, and teardown.
void update_from(const Routing& present, ColorConfig& config);

}  // namespace wsesim::csl
