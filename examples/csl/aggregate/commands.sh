#!/usr/bin/env bash
# wsesim csl -- bash commands.sh
set -e
"$WSESIM" run graph.yaml -o graph.h5
cslc --arch=wse3 layout.csl --params=width:6,height:4,features:8,vertices:16,entries:800 \
  --fabric-dims=13,6 --fabric-offsets=4,1 --memcpy --channels=1 -o out
cs_python aggregate.py graph.h5 --name out
