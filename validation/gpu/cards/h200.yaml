# h200.csv holds what the CUDA program measured on this card.
device: NVIDIA H200
copy_bytes_per_second: 4.24e12
cache_bytes: 62914560
# Whole graphs and grid sizes, chosen before any fit.
held_out: [citeseer, email-Enron, facebook, astro-ph, rmat-arxiv, rmat-mag, sbm, 32x32, 250x250, 500x500]
# From `wsesim gpu-fit h200`.
model:
  gather_launch_seconds: 2.85e-06
  gather_cache_speed: 3.3
  gather_memory_speed: 1.28
  gather_cache_share: 0.717
  entry_overhead_bytes: 33.1
  stencil_launch_seconds: 1.82e-06
  stencil_cache_speed: 20
  stencil_memory_speed: 0.98
  stencil_cache_share: 0.429
  stencil_load_speed: 9.06
  # No timing bears on the rest. A launch costs what those above do, and the products run at three quarters of the
  # data sheet's 67 TFLOP/s in f32 and 989 in f16.
  reduction_launch_seconds: 2.85e-06
  dense_launch_seconds: 2.85e-06
  map_launch_seconds: 1.82e-06
  dense_f32_speed: 11.9
  dense_f16_speed: 175
