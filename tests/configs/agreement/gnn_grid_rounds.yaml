machine: {preset: wse3, mesh: [4, 8]}
kernel: {type: gnn, graph: {generate: {model: uniform, vertices: 150, entries: 200}}, features: 6, replicas: 1, rounds: 3}
placement: {strategy: metis}
