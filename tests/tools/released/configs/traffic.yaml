machine: {mesh: [3, 2]}
kernel: {type: traffic, pattern: cross, wavelets: 20}
