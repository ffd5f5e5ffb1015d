machine: {preset: wse2, mesh: [3, 2]}
kernel: {type: stencil, grid: [6, 4, 3], steps: 40, star: {radius: 1}}
output: {values: true}
