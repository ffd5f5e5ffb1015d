machine: {preset: wse3}
kernel:
  type: csl
  layout: layout.csl
  params: {width: 12, height: 8, depth: 256}
  host: [run.py, --steps, 4]
