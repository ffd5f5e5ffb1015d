# An elastic wave on a staggered grid, as velocities and then stresses (Virieux, Geophysics 51, 1986). An explosion with a
# Ricker wavelet is its source, and a sponge of 6 cells at each face absorbs what arrives there.
machine: {preset: wse3, mesh: [32, 32]}
kernel:
  type: stencil
  grid: [32, 32, 48]
  steps: 80
  boundary: zero
  # With the time step over the cell's size folded in: the buoyancy b and Lame's lambda and mu.
  constants: {b: 0.4, lambda: 0.2, mu: 0.1, rate: 0.2, delay: 14}
  inputs: [{sponge_x: x}, {sponge_y: y}, {sponge_z: z}]
  let:
    sponge: sponge_x*sponge_y*sponge_z
    exx: vx - vx[-1,0,0]
    eyy: vy - vy[0,-1,0]
    ezz: vz - vz[0,0,-1]
    swell: lambda*(exx + eyy + ezz)
  stages:
    - vx: sponge*(vx + b*(sxx[1,0,0] - sxx + sxy - sxy[0,-1,0] + sxz - sxz[0,0,-1]))
      vy: sponge*(vy + b*(sxy - sxy[-1,0,0] + syy[0,1,0] - syy + syz - syz[0,0,-1]))
      vz: sponge*(vz + b*(sxz - sxz[-1,0,0] + syz - syz[0,-1,0] + szz[0,0,1] - szz))
    - sxx: sponge*(sxx + swell + 2*mu*exx)
      syy: sponge*(syy + swell + 2*mu*eyy)
      szz: sponge*(szz + swell + 2*mu*ezz)
      sxy: sponge*(sxy + mu*(vx[0,1,0] - vx + vy[1,0,0] - vy))
      sxz: sponge*(sxz + mu*(vx[0,0,1] - vx + vz[1,0,0] - vz))
      syz: sponge*(syz + mu*(vy[0,0,1] - vy + vz[0,1,0] - vz))
  initial:
    {vx: 0, vy: 0, vz: 0, sxx: 0, syy: 0, szz: 0, sxy: 0, sxz: 0, syz: 0,
     sponge_x: "exp(-0.05*max(0, abs(x - 15.5) - 9.5))",
     sponge_y: "exp(-0.05*max(0, abs(y - 15.5) - 9.5))",
     sponge_z: "exp(-0.05*max(0, abs(z - 23.5) - 17.5))"}
  sources:
    - {field: sxx, at: [16, 16, 24], signal: &ricker
         "(1 - 2*rate*rate*(t - delay)*(t - delay)) * exp(-rate*rate*(t - delay)*(t - delay))"}
    - {field: syy, at: [16, 16, 24], signal: *ricker}
    - {field: szz, at: [16, 16, 24], signal: *ricker}
  receivers:
    - {field: vz, at: [16, 16, 20]}
    - {field: vz, at: [16, 16, 14]}
    - {field: vz, at: [16, 16, 8]}
    - {field: vx, at: [8, 16, 24]}
