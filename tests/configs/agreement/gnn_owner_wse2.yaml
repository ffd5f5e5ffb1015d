machine: {preset: wse2, mesh: [3, 17]}
kernel: {type: gnn, graph: {generate: {model: rmat, vertices: 40, entries: 120}}, features: 9, dtype: f16, aggregate: gcn, mapping: owner, hubs: {degree: 6, helpers: 2}}
