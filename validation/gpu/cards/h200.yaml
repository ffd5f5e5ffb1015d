# h200.csv holds what the CUDA program measured on this card.
device: NVIDIA H200
copy_bytes_per_second: 4.25e12
cache_bytes: 62914560
# Whole graphs and grid sizes, chosen before any fit.
held_out: [citeseer, email-Enron, facebook, astro-ph, rmat-arxiv, rmat-mag, sbm, 32x32, 250x250, 500x500]
# From `wsesim gpu-fit h200`.
