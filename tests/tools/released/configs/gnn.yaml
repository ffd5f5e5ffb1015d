machine: {mesh: [3, 2]}
kernel:
  type: gnn
  graph: {generate: {model: rmat, vertices: 24, entries: 80}, symmetrize: true}
  features: 4
placement: {strategy: balanced}
output: {graph: true, values: true}
gpu: {card: h200}
