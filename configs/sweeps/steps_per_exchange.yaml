# Where deep halos pay: a 2D star on blocks of 4 x 4 and 16 x 16 cells. With a periodic boundary, each exchange waits for data
# that crosses the whole mesh.
base:
  machine: {preset: wse3, mesh: [256, 4]}
  kernel: {type: stencil, grid: [1024, 16], steps: 960, star: {radius: 1}}
sweep:
  kernel.grid: [[1024, 16], [4096, 64]]
  kernel.boundary: [zero, periodic]
  kernel.steps_per_exchange: [1, 2, 3, 4]
