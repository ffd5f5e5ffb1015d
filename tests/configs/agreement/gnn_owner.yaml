machine: {preset: wse3, mesh: [5, 4]}
kernel: {type: gnn, graph: {generate: {model: rmat, vertices: 60, entries: 240}}, features: 12, mapping: owner, hubs: {degree: 8, helpers: 3}}
