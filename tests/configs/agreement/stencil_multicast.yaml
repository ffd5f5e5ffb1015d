machine: {preset: wse3, mesh: [18, 6]}
kernel: {type: stencil, grid: [18, 6, 14], steps: 2, star: {radius: 2}, chunks: 2, boundary: zero}
