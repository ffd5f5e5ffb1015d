// The state of a core that only some programs need. It is made on first use, so the others' cores stay small.
#pragma once

#include <functional>
#include <vector>

#include "pe/hardware.hpp"
#include "pe/image.hpp"

namespace wsesim {

// Bytes of raw memory that something reads or writes.
struct Access {
  ByteRange bytes;
  bool writes = false;

  bool conflicts_with(const Access& other) const {
    return (writes || other.writes) && bytes.meets(other.bytes);
  }
};

// All those of one operation, by role. Unused ones are empty.
using Accesses = std::array<Access, 3>;

struct CoreExtras {
  // The input queues, or the output queues.
  struct Queues {
    QueueBindings bindings;
    ColorSet flushing = 0;
    ColorSet flushed = 0;
  };

  // In bytes.
  struct Fifo {
    int first = 0;
    int held = 0;
    int lacked_data = 0;  // What an operation needed when it last found too little, until that has come.
    int lacked_room = 0;
  };

  Queues& queues(QueueSide side) { return side == QueueSide::Input ? inputs : outputs; }

  SourceLine line = SourceLine::Unknown;
  Queues inputs;
  Queues outputs;
  ColorSet unblocked_channels = 0;  // Among those without a data task.
  ColorSet torn_down = 0;
  std::uint16_t blocked_microthreads = 0;
  Color control_color{};  // Of the wavelet that called the running control task.
  int elements_left = 0;
  std::function<void()> call;      // What the running task waits for.
  std::vector<Accesses> accesses;  // Those of each thread's live transfer.
  std::vector<Fifo> fifos;
  std::vector<std::byte> log;
};

}  // namespace wsesim
