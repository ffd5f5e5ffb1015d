# The shallow-water equations on a C grid, forward and then backward in time. A hump of water spreads in a channel that
# wraps around in x, between walls in y. Depths are taken from upwind, so the volume stays the same.
machine: {preset: wse3, mesh: [16, 16]}
kernel:
  type: stencil
  grid: [128, 64]
  steps: 60
  fold: true
  boundary: {h: {x: periodic, y: mirror}, u: {x: periodic, y: mirror}, v: {x: periodic, y: zero},
             flow_x: {x: periodic, y: zero}, flow_y: {x: periodic, y: zero}}
  constants: {dt: 0.1, g: 9.81}       # A cell is one unit wide.
  scalars: {volume: 0}
  stages:
    - u: u - dt*(g*(h[1,0] - h) + u*(u[1,0] - u[-1,0])/2 + v*(u[0,1] - u[0,-1])/2)
      v: open*(v - dt*(g*(h[0,1] - h) + u*(v[1,0] - v[-1,0])/2 + v*(v[0,1] - v[0,-1])/2))
    - flow_x: max(u, 0)*h + min(u, 0)*h[1,0]
      flow_y: max(v, 0)*h + min(v, 0)*h[0,1]
    - h: h - dt*(flow_x - flow_x[-1,0] + flow_y - flow_y[0,-1])
    - volume: sum(h)
  inputs: [{open: y}]
  initial:
    {h: "1 + 0.2*exp(-((x - 20)*(x - 20) + (y - 24)*(y - 24))/50)", u: 0, v: 0, flow_x: 0, flow_y: 0, open: y < 63}
