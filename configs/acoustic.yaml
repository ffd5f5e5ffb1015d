# Acoustic: the wave equation, with a 13-point Laplacian and three time levels.
# One of the five benchmarks of arXiv 2601.17754 (github.com/xdslproject/wse-stencil), at its smallest size.
# The value of a is ours, chosen to be stable. It has no effect on the cycles.
machine:
  preset: wse3
  mesh: [100, 100]
  clock_hz: 850e6
kernel:
  type: stencil
  grid: [100, 100, 604]
  steps: 100000
  constants: {a: 0.1}
  let:
    near: u[-1,0,0] + u[1,0,0] + u[0,-1,0] + u[0,1,0] + u[0,0,-1] + u[0,0,1]
    far: u[-2,0,0] + u[2,0,0] + u[0,-2,0] + u[0,2,0] + u[0,0,-2] + u[0,0,2]
    laplacian: 4/3*near - 1/12*far - 3*5/2*u
  update:
    u: 2*u - prev + a*laplacian
    prev: u
