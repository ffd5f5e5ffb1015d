machine: {preset: wse3, mesh: [4, 8]}
kernel: {type: gnn, graph: {generate: {model: uniform, vertices: 400, entries: 300}}, features: 16, replicas: 1}
placement: {strategy: anneal}
