# h200.csv holds what the CUDA program measured on this card.
device: NVIDIA H200
copy_bytes_per_second: 4.25e12
cache_bytes: 62914560
# Whole graphs and grid sizes, chosen before any fit.
held_out: [citeseer, email-Enron, facebook, astro-ph, rmat-arxiv, rmat-mag, sbm, 32x32, 250x250, 500x500]
# From `wsesim gpu-fit h200`.
model:
  gather_launch_seconds: 3.47e-06
  gather_cache_speed: 3.59
  gather_memory_speed: 1.07
  gather_cache_share: 0.705
  entry_overhead_bytes: 148
  near_cache_bytes: 8.06e+03
  stencil_launch_seconds: 1.68e-06
  stencil_cache_speed: 100
  stencil_memory_speed: 0.895
  stencil_cache_share: 0.185
  stencil_load_speed: 9.55
