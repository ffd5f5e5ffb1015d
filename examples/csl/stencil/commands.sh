#!/usr/bin/env bash
# wsesim csl -- bash commands.sh
set -e
cslc --arch=wse3 layout.csl --params=width:12,height:8,depth:256 --fabric-dims=19,10 --fabric-offsets=4,1 \
  --memcpy --channels=1 -o out
cs_python run.py --name out
