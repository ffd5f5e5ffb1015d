# One graph on ever more PEs: where does it stop paying?
#   wsesim sweep configs/sweeps/strong_scaling.yaml -o scaling
#   wsesim collect scaling --pareto pes,cycles
#   wsesim-plot scaling scaling -o scaling.pdf
base: ../example.yaml
sweep:
  machine.mesh: [[8, 8], [16, 16], [32, 32], [64, 64], [96, 96]]
  kernel.features: {from: 16, to: 64, times: 2}
  gpu.card: [h200]
