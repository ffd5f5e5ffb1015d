# UVKBE: a kinetic-energy term of a weather model, with four inputs and two outputs.
# One of the five benchmarks of arXiv 2601.17754 (github.com/xdslproject/wse-stencil), at its smallest size.
machine:
  preset: wse3
  mesh: [100, 100]
  clock_hz: 850e6
kernel:
  type: stencil
  grid: [100, 100, 600]
  steps: 1
  inputs: [u, v, c, r]
  let:
    p: u[0,-1,0] + u
    q: v[-1,0,0] + v
  update:
    ub: 112.5*r*(p - q*c)
    vb: 112.5*r*(q - p*c)
