machine: {preset: wse3, mesh: [3, 18]}
kernel: {type: traffic, pattern: cross, wavelets: 50}
