#!/bin/bash
# Exports the workloads whose timings ship: the generated graphs, the stencils, and any graph files given.
#   validation/gpu/export_workloads.sh FOLDER [GRAPH_FILE]...
# FOLDER gets graphs/, large/, variants/, samples/ and stencils/, which time_workloads.sh times.
set -euo pipefail
shopt -s extglob
root=$(cd "$(dirname "$0")/../.." && pwd)
out=${1:?usage: export_workloads.sh FOLDER [GRAPH_FILE]...}
shift
mkdir -p "$out"/{graphs,large,variants,samples,stencils}

export_as() { "${WSESIM:-$root/build/wsesim}" gpu-export -o "$out/$1.work" "${@:2}"; }
graph() { export_as "$1" --set "kernel.graph=$2" "${@:3}"; }
recipe() { echo "{generate: {model: $1, vertices: $2, entries: $3}, symmetrize: false}"; }
generated() { graph "$1" "$(recipe "$2" "$3" "$4")" "${@:5}"; }
# A name, a graph, the batch, the fan-outs, and the form if not blocks. Other layers can be timed on the sample.
sample() {
  local layers=${4//+([0-9])/\{type: sage, out: 16\}}
  graph "samples/$1-$3${5:+-$5}" "$2" --set "kernel.layers=[$layers]" \
    --set "kernel.sampling={batch: $3, fanouts: [$4], form: ${5:-blocks}}"
}

for file in "$@"; do
  name=$(basename "$file")
  name=graphs/${name%%.*}
  as_read="{file: \"$file\", symmetrize: false}"
  graph "$name" "$as_read"
  graph "$name-symmetrized" "{file: \"$file\", symmetrize: true}"
  if cmp -s "$out/$name.work" "$out/$name-symmetrized.work"; then rm "$out/$name-symmetrized.work"; fi
  case ${name#graphs/} in
    cora)
      graph variants/cora-self-loops "$as_read" --set kernel.graph.self_loops=add
      sample cora "$as_read" 32 10,5
      ;;
    pubmed) sample pubmed "$as_read" 1024 10,5 ;;
    email-Enron) sample email-Enron "$as_read" 512 25,10 ;;
  esac
done

export_as graphs/example
generated graphs/rmat-16k rmat 16384 262144
generated graphs/rmat-arxiv rmat 169343 2315598
generated graphs/rmat-mag rmat 736389 10792672
generated graphs/uniform-arxiv uniform 169343 2315598
generated graphs/uniform-1m uniform 1000000 8000000
generated graphs/sbm-100k sbm 100000 5000000
generated variants/rmat-arxiv-f16 rmat 169343 2315598 --set kernel.dtype=f16

sample rmat-arxiv "$(recipe rmat 169343 2315598)" 4096 15,10,5
sample rmat-arxiv "$(recipe rmat 169343 2315598)" 4096 15,10,5 padded
sample uniform-arxiv "$(recipe uniform 169343 2315598)" 4096 15,10,5
sample rmat-mag "$(recipe rmat 736389 10792672)" 1024 15,10,5

for stencil in jacobian:900 diffusion:704 acoustic:604 seismic:450 uvkbe:600; do
  for size in 16x16 32x32 64x64 100x100 250x250 500x500 750x994; do
    export_as "stencils/${stencil%:*}-$size" "$root/configs/${stencil%:*}.yaml" \
      --set "kernel.grid=[${size/x/, }, ${stencil#*:}]"
  done
done

# What the stages of a solver look like: a 2D star, and an update with no neighbours.
plane() { export_as "stencils/$1-$2x$2" - <<< "kernel: {type: stencil, grid: [$2, $2], $3}"; }
for side in 64 256 1024 4096; do
  plane star2d "$side" "update: {u: '0.25 * (u[1,0] + u[-1,0] + u[0,1] + u[0,-1])'}"
  plane axpy "$side" "inputs: [v], update: {u: 'u + 0.5 * v'}"
done

generated large/rmat-products rmat 2449029 123718280
