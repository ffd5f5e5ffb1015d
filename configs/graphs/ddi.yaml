# Drug interactions: 12% dense. The folder is OGB's, with raw/ inside, and a run adds the reverse edges as its loader does.
# Published by the Open Graph Benchmark as ogbl-ddi (Hu et al.; DrugBank).
# Put ogbl-ddi beside this config, or pass --set kernel.graph.file=PATH. See docs/gnn-comparison.md.
machine: {preset: wse3, mesh: [64, 64]}
kernel:
  type: gnn
  graph: {file: ogbl-ddi}
  features: 64
  mapping: grid
placement: {strategy: balanced}
