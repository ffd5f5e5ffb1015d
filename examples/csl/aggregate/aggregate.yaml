# It needs graph.h5, which graph.yaml makes.
kernel:
  type: csl
  layout: layout.csl
  params: {width: 6, height: 4, features: 8, vertices: 16, entries: 800}
  host: [aggregate.py, graph.h5]
