#!/bin/bash
# Times what export_workloads.sh wrote, and prints a card's table.
#   validation/gpu/time_workloads.sh FOLDER [aggregations|stencils|reductions|models]... > card.csv
set -euo pipefail
baseline=${GPU_BASELINE:-$(cd "$(dirname "$0")/../.." && pwd)/build/cuda/gpu_baseline}
work=${1:?usage: time_workloads.sh FOLDER [PART]...}
shift

# A workload that fails does not end the others.
status=0
run() { "$baseline" "$@" || status=1; }

aggregations() {
  run --features 16,32,64,128,256 --aggregate mean,sum "$work"/graphs/*
  run --features 16,128 --aggregate mean,max,gcn "$work"/variants/*
  run --features 16,32,64,100,128,256 --aggregate mean,sum "$work"/large/*
}

stencils() { run "$work"/stencils/*; }

reductions() {
  run --reduce 1024,4096,16384,65536,262144,1048576,4194304,9000000,16777216,67108864,335475000
}

# A graph or sample, and then its models.
on() { run --pass forward,sgd,adam --dtype f32,f16 --layers "$(IFS=,; echo "${*:2}")" "$work/$1.work"; }

models() {
  on graphs/cora 1433{,@0.0127}-{sage16-sage7,gcn16-gcn7,gin16-gin7,gat8x8-gat7} 1433-sage64-sage7
  on graphs/pubmed 64-{sage64-sage64,gcn64-gcn64,gin64-gin64,gat8x8-gat64} 500-{sage512-sage3,gcn512-gcn3} 500{,@0.1}-gcn16-gcn3
  on samples/rmat-arxiv-4096 128-{sage1024-sage1024-sage40,sage256-sage256-sage40,gat64x4-gat64x4-gat40}
  on graphs/rmat-arxiv 128-{sage256-sage256-sage40,gcn256-gcn256-gcn40,gin128-gin40,gat32x4-gat40,sage64-sage40}
  on graphs/citeseer 3703{,@0.0085}-gcn16-gcn6 3703-{sage64-sage6,gat8x8-gat6}
  on graphs/example 64-{sage64-sage8,gcn32-gcn32-gcn32-gcn8}
  on graphs/email-Enron 128-{sage128-sage16,gcn64-gcn8,gat16x4-gat8}
  on graphs/ogbl-ddi-symmetrized 256-{sage256-sage256,gcn64-gcn16,gat32x2-gat16}
  on graphs/uniform-arxiv 128-{sage256-sage40,gcn32-gcn8,gat16x8-gat40}
  on graphs/wing 32-{gin256-gin256-gin8,sage32-sage8}
  on samples/uniform-arxiv-4096 128-{sage1024-sage1024-sage40,gcn128-gcn128-gcn40}
  on samples/rmat-mag-1024 128-sage{256-sage256,1024-sage1024}-sage349
  on samples/pubmed-1024 500-{sage64-sage3,gcn256-gcn3,gat8x8-gat3}
  on samples/cora-32 1433-sage64-sage7
  on samples/email-Enron-512 128-{sage128-sage16,gin64-gin8}
  on graphs/uniform-1m 64-sage128-sage16
  on samples/rmat-arxiv-4096-padded 128-sage1024-sage1024-sage40
}

if [ $# -eq 0 ]; then set -- aggregations stencils reductions models; fi
{
  for part in "$@"; do "$part"; done
  exit $status
} | awk 'NR == 1 || !/^hash,/ { print; fflush() }'
