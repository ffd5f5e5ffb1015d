machine: {preset: wse2, mesh: [3, 3], host_link: {channels: 2}}
kernel:
  type: gnn
  graph: {generate: {model: rmat, vertices: 30, entries: 90}}
  features: 4
  dtype: f16
  accumulate: f16
  layers: [{type: sage, out: 6}]
  sampling: {fanouts: [2], batch: 5}
run: {data: host}
