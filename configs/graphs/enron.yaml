# E-mail at Enron: a power law, with hubs of up to 1,383 neighbours.
# Published by Stanford's SNAP as email-Enron (Klimt and Yang; Leskovec, Lang, Dasgupta and Mahoney).
# Put email-Enron.txt.gz beside this config, or pass --set kernel.graph.file=PATH. See docs/gnn-comparison.md.
machine: {preset: wse3, mesh: [64, 64]}
kernel:
  type: gnn
  graph: {file: email-Enron.txt.gz}
  features: 64
  mapping: grid
placement: {strategy: anneal, start: metis}
