machine: {mesh: [4, 4]}
kernel:
  type: gnn
  graph: {generate: {model: rmat, vertices: 24, entries: 80}, symmetrize: true}
  features: 4
  layers: [{type: sage, out: 4}, {type: gcn, out: 2}]
  sampling: {fanouts: [2, 2], batch: 4}
run: {data: host}
output: {values: true}
