machine: {preset: wse3, mesh: [6, 5], pe: {sram_bytes: 2000, reserved_bytes: 0}}
kernel: {type: gnn, graph: {generate: {model: rmat, vertices: 200, entries: 700}}, features: 14, replicas: 1}
