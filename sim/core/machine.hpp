// The simulated machine. The values here are those of an ideal one with free set-up, handy for working out
// cycle counts by hand. Real values, with their sources, are in the presets under configs/machines/.
#pragma once

#include <vector>

#include "sim/core/types.hpp"

namespace wsesim {

class Parameters;

constexpr int kMaxColors = 32;
constexpr int kMaxMicrothreads = 15;
constexpr int kMaxLatencyCycles = 32;
constexpr int kMaxBufferWavelets = 255;
constexpr int kMaxMeshSide = 4096;

struct FabricDescription {
  int colors = 24;
  int hop_cycles = 1;
  int ramp_cycles = 2;
  int buffer_wavelets = 4;
  int filters = 6;
  std::vector<int> switch_colors;  // Empty: every colour has a switch.
  bool switch_changes_both = true;
  bool several_inputs = true;
};

// The most elements that one cycle handles, by class of operation.
struct SimdWidths {
  int f16 = 4;
  int f32 = 2;
  int f32_multiply = 1;
  int f16_max = 1;
  int f32_max = 1;
  int convert = 1;
};

struct PeDescription {
  int sram_bytes = 49152;
  int reserved_bytes = 0;
  int banks = 8;
  int read_bytes_per_cycle = 8;
  double bank_conflict_factor = 2;
  SimdWidths simd;
  int microthreads = 8;
  bool microthread_follows_queue = false;
  int microthread_change_cycles = 0;
  int forward_cycles = 1;
  int fabric_inputs = 2;
  std::vector<int> input_queue_wavelets = std::vector<int>(8, 4);
  std::vector<int> output_queue_wavelets = std::vector<int>(8, 4);
};

// Prices of software, in datapath cycles. They may be fractional.
struct Costs {
  double integer_cycles = 1;
  double load_cycles = 1;
  double store_cycles = 1;
  double float_cycles = 2;
  double divide_cycles = 20;
  double branch_cycles = 3;
  double taken_branch_cycles = 6;
  double loop_cycles = 9;
  double descriptor_update_cycles = 1;
  double descriptor_load_cycles = 0;
  double vector_start_cycles = 0;
  double async_start_cycles = 0;
  double task_switch_cycles = 0;
  double timer_cycles = 0;
  double reroute_cycles = 30;
};

// What the estimate of energy charges. It has no effect on timing.
struct EnergyPrices {
  double idle_watts_per_pe = 0;
  double float_operation_pj = 0;
  double sram_byte_pj = 0;
  double hop_pj = 0;
  double scalar_instruction_pj = 0;
};

// The way to and from the host. Only a run with `run.data: host` uses it.
struct HostLinkDescription {
  int channels = 16;
  double channel_bits_per_second = 7e9;
  double transaction_seconds = 0;
  bool packs_16_bit_values = false;
};

struct Machine {
  Mesh mesh{32, 32};
  Mesh wafer{kMaxMeshSide, kMaxMeshSide};
  double clock_hz = 850e6;
  FabricDescription fabric;
  PeDescription pe;
  Costs costs;
  HostLinkDescription host_link;
  EnergyPrices energy;

  void declare(Parameters& p);
};

}  // namespace wsesim
