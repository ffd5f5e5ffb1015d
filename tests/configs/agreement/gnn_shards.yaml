machine: {preset: wse3, mesh: [2, 4]}
kernel: {type: gnn, graph: {generate: {model: sbm, vertices: 80, entries: 300}}, features: 4, mapping: shards, window: 32}
