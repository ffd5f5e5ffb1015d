machine: {preset: wse2, mesh: [4, 3]}
kernel: {type: traffic, pattern: cross, wavelets: 40}
