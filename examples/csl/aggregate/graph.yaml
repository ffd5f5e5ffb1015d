# Places a graph, and stores both for aggregate.py:  wsesim run graph.yaml -o graph.h5
machine: {mesh: [6, 4]}
kernel:
  type: gnn
  graph: {generate: {model: rmat, vertices: 300, entries: 2400}}
  features: 8
placement: {strategy: cyclic}
output: {graph: true}
