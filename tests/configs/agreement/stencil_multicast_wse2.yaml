machine: {preset: wse2, mesh: [7, 8]}
kernel: {type: stencil, grid: [7, 8, 16], steps: 2, star: {radius: 3}}
