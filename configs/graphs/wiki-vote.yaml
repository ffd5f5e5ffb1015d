# Votes for Wikipedia administrators: directed, with little locality.
# Published by Stanford's SNAP as wiki-Vote (Leskovec, Huttenlocher and Kleinberg).
# Put wiki-Vote.txt beside this config, or pass --set kernel.graph.file=PATH. See docs/gnn-comparison.md.
machine: {preset: wse3, mesh: [64, 64]}
kernel:
  type: gnn
  graph: {file: wiki-Vote.txt}
  features: 64
  mapping: grid
placement: {strategy: anneal, start: metis}
