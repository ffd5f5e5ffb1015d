# Which placement wins on which kind of graph?
#   wsesim sweep configs/sweeps/placement.yaml -o placement
#   wsesim collect placement
#   wsesim-plot scaling placement --x placement.strategy --y cycles -o placement.pdf
base: ../example.yaml
sweep:
  kernel.graph.generate.model: [rmat, uniform, sbm]
  placement.strategy: [contiguous, cyclic, random, balanced, rcm, metis]
