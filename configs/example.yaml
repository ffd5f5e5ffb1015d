# Mean aggregation over a small power-law graph. `wsesim run` with no config runs this.
machine:
  preset: wse3
  mesh: [32, 32]
kernel:
  type: gnn
  graph:
    generate: {model: rmat, vertices: 4096, entries: 32768}
    symmetrize: true
  features: 64
  aggregate: mean
placement:
  strategy: random
