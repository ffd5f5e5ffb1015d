# Co-authors in astrophysics: many small cliques.
# Published by the 10th DIMACS Implementation Challenge (M. E. J. Newman).
# Put astro-ph.graph beside this config, or pass --set kernel.graph.file=PATH. See docs/gnn-comparison.md.
machine: {preset: wse3, mesh: [64, 64]}
kernel:
  type: gnn
  graph: {file: astro-ph.graph}
  features: 64
  mapping: grid
placement: {strategy: anneal, start: metis}
