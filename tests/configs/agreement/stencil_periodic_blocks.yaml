machine: {preset: wse2, mesh: [4, 3]}
kernel: {type: stencil, grid: [10, 7], steps: 3, box: {radius: 2}, boundary: periodic, dtype: f16}
