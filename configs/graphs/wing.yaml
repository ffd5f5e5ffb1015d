# A 3D finite-element mesh, with at most four neighbours a vertex.
# Published in Chris Walshaw's Graph Partitioning Archive.
# Put wing.graph beside this config, or pass --set kernel.graph.file=PATH. See docs/gnn-comparison.md.
machine: {preset: wse3, mesh: [64, 64]}
kernel:
  type: gnn
  graph: {file: wing.graph}
  features: 64
  mapping: owner
placement: {strategy: metis}
