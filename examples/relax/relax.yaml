plugins: [build/relax.so]
machine: {mesh: [8, 1]}
kernel: {type: relax, tolerance: 1e-4}
