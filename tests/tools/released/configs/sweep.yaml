base: {kernel: {type: traffic, wavelets: 20}}
sweep:
  machine.mesh: [[2, 2], [3000, 1]]
