# Nothing has been measured on this card, so every time for it is a model, and its error is unknown.
# It has the H200's chip with slower memory and less cache, and the constants are carried over from that card.
device: NVIDIA H100 SXM 80GB
# The data sheet's 3.35 TB/s, times the share of its own 4.8 TB/s that the H200 reached in a copy.
copy_bytes_per_second: 2.96e12
cache_bytes: 52428800
# The speeds on the chip are those of h200.yaml times 4.24 / 2.96, which keeps them the same in bytes a second.
model:
  gather_launch_seconds: 2.85e-06
  gather_cache_speed: 4.73
  gather_memory_speed: 1.28
  gather_cache_share: 0.717
  entry_overhead_bytes: 33.1
  stencil_launch_seconds: 1.82e-06
  stencil_cache_speed: 28.6
  stencil_memory_speed: 0.98
  stencil_cache_share: 0.429
  stencil_load_speed: 13
  reduction_launch_seconds: 2.85e-06
  dense_launch_seconds: 2.85e-06
  map_launch_seconds: 1.82e-06
  dense_f32_speed: 17
  dense_f16_speed: 251
