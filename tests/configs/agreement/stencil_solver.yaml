# Stages, an all-reduce, a stop test, a source and a receiver, on a folded axis and uneven blocks.
machine: {preset: wse3, mesh: [5, 3]}
kernel:
  type: stencil
  grid: [12, 7, 4]
  steps: 6
  fold: true
  boundary: {x: periodic, y: mirror, z: zero}
  scalars: {top: 1}
  stages:
    - v: (u[1,0,0] + u[-1,0,0] + u[0,1,0] + u[0,0,-1]) / 8
    - top: maximum(abs(v))
    - u: v + v[0,-1,0]/4
  until: top < 0.05
  sources: [{field: u, at: [3, 3, 1], signal: exp(-t)/10}]
  receivers: [{field: v, at: [4, 3, 1]}]
