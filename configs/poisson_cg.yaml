# Conjugate gradients on Poisson's equation, -laplacian(u) = 1, with u = 0 beyond the grid. It stops when the residual r has
# shrunk to 1e-4 of its first size.
machine: {preset: wse3, mesh: [32, 32]}
kernel:
  type: stencil
  grid: [32, 32, 32]
  steps: 500
  boundary: zero
  scalars: {first: 32*32*32, rr: 32*32*32, alpha: 0, beta: 0}     # The first two are sum(r*r) at the start.
  stages:
    - p: r + beta*p
    - q: 6*p - p[1,0,0] - p[-1,0,0] - p[0,1,0] - p[0,-1,0] - p[0,0,1] - p[0,0,-1]
    - alpha: rr / sum(p*q)
    - {u: u + alpha*p, r: r - alpha*q}
    - {beta: total / rr, rr: total}
  let: {total: sum(r*r)}
  until: rr < 1e-8*first
  initial: {u: 0, r: 1, p: 0, q: 0}
