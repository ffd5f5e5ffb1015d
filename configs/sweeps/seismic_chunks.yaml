# What each further chunk costs the seismic stencil. A small mesh stands in for a large one.
base: ../seismic.yaml
sweep:
  machine.mesh: [[20, 20]]
  kernel.grid: [[20, 20, 450]]
  machine.preset: [wse2, wse3]
  kernel.chunks: [1, 2, 3, 4, 8, 16]
