#!/bin/bash
# Exports the workloads whose timings ship: the generated graphs, the stencils, and any graph files given.
#   validation/gpu/export_workloads.sh FOLDER [GRAPH_FILE]...
# FOLDER gets graphs/, large/, variants/ and stencils/. docs/gpu.md shows how each is timed.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
out=${1:?usage: export_workloads.sh FOLDER [GRAPH_FILE]...}
shift
mkdir -p "$out"/{graphs,large,variants,stencils}

export_as() { "${WSESIM:-$root/build/wsesim}" gpu-export -o "$out/$1.work" "${@:2}"; }
graph() { export_as "$1" --set "kernel.graph=$2" "${@:3}"; }
generated() { graph "$1" "{generate: {model: $2, vertices: $3, entries: $4}}" "${@:5}"; }

for file in "$@"; do
  name=$(basename "$file")
  name=graphs/${name%%.*}
  graph "$name" "{file: \"$file\"}"
  graph "$name-symmetrized" "{file: \"$file\", symmetrize: true}"
  if cmp -s "$out/$name.work" "$out/$name-symmetrized.work"; then rm "$out/$name-symmetrized.work"; fi
  if [ "$name" = graphs/cora ]; then graph variants/cora-self-loops "{file: \"$file\", self_loops: add}"; fi
done

export_as graphs/example
generated graphs/rmat-16k rmat 16384 262144
generated graphs/rmat-arxiv rmat 169343 2315598
generated graphs/rmat-mag rmat 736389 10792672
generated graphs/uniform-arxiv uniform 169343 2315598
generated graphs/uniform-1m uniform 1000000 8000000
generated graphs/sbm-100k sbm 100000 5000000
generated variants/rmat-arxiv-f16 rmat 169343 2315598 --set kernel.dtype=f16

for stencil in jacobian:900 diffusion:704 acoustic:604 seismic:450 uvkbe:600; do
  for size in 16x16 32x32 64x64 100x100 250x250 500x500 750x994; do
    export_as "stencils/${stencil%:*}-$size" "$root/configs/${stencil%:*}.yaml" \
      --set "kernel.grid=[${size/x/, }, ${stencil#*:}]"
  done
done

generated large/rmat-products rmat 2449029 123718280
