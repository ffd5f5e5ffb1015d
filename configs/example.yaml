kernel: {type: traffic, pattern: neighbor, wavelets: 2000}
