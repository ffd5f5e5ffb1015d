machine: {preset: wse3, mesh: [5, 3]}
kernel:
  type: gnn
  graph: {generate: {model: rmat, vertices: 30, entries: 90}, self_loops: add}
  features: 6
  layers: [{type: sage, out: 4, order: transform_first}, {type: gcn, out: 5, order: aggregate_first}]
