# Jacobian: each cell becomes the mean of its six neighbours.
# One of the five benchmarks of arXiv 2601.17754 (github.com/xdslproject/wse-stencil), at its smallest size.
machine:
  preset: wse3
  mesh: [100, 100]
  clock_hz: 850e6
kernel:
  type: stencil
  grid: [100, 100, 900]
  steps: 100000
  update:
    u: (u[-1,0,0] + u[1,0,0] + u[0,-1,0] + u[0,1,0] + u[0,0,-1] + u[0,0,1]) / 6
