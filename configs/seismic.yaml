# Seismic: a 25-point star.
# One of the five benchmarks of arXiv 2601.17754 (github.com/xdslproject/wse-stencil), at its smallest size.
machine:
  preset: wse3
  mesh: [100, 100]
  clock_hz: 850e6
kernel:
  type: stencil
  grid: [100, 100, 450]
  steps: 100000
  star: {radius: 4, weights: 0.04}
