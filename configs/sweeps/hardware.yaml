# Which one change to the hardware helps sparse work most? Each map replaces the base's `machine`, so each point is
# a WSE-3 with that change alone.
#   wsesim sweep configs/sweeps/hardware.yaml -o hardware
#   wsesim collect hardware
#   wsesim-plot time hardware -o hardware.pdf
base: ../example.yaml
sweep:
  machine:
    - {preset: wse3}
    - {fabric: {hop_cycles: 1}}
    - {fabric: {buffer_wavelets: 16}}
    - {pe: {sram_bytes: 98304}}
    - {pe: {simd: {f32: 8, f32_multiply: 4}, read_bytes_per_cycle: 64}}
    - {costs: {vector_start_cycles: 1, descriptor_load_cycles: 0}}
    - {costs: {loop_cycles: 1}}
