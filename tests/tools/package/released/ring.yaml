plugins: [build/ring.so, build/snake.so]
machine: {mesh: [16, 1]}
kernel:
  type: ring
  graph: {generate: {model: rmat, vertices: 1024, entries: 16000, shuffle: false}}
placement: {strategy: contiguous}
