# The folder `sweep` is what wsesim 0.1.0 made of this file, with `sweep` and then `collect`.
base:
  machine: {mesh: [4, 4]}
  kernel: {type: stencil, steps: 5000, star: {radius: 1}}
  run: {data: host}
sweep:
  kernel.grid: [[4, 4, 8], [4, 4, 20000]]
