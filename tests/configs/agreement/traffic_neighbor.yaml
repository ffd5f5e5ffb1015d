machine: {preset: wse2, mesh: [18, 2]}
kernel: {type: traffic, pattern: neighbor, wavelets: 50}
