base: ring.yaml
sweep:
  placement.strategy: [contiguous, snake]
