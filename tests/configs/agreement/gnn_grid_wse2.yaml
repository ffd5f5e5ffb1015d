machine: {preset: wse2, mesh: [4, 18]}
kernel: {type: gnn, graph: {generate: {model: rmat, vertices: 60, entries: 300}}, features: 7, dtype: f16, aggregate: gcn}
