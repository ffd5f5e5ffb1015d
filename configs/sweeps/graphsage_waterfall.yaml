# Where does the time of a GraphSAGE forward pass go? Each point removes one cost from the one before it: padding and
# repeated vertices, then the host link, then the plain edge loop. See docs/layers.md.
#   wsesim sweep configs/sweeps/graphsage_waterfall.yaml -o waterfall --jobs 1
#   wsesim collect waterfall
base: ../graphsage.yaml
zip:
  kernel.sampling.form: [padded, blocks, blocks, blocks]
  run.data: [host, host, resident, resident]
  kernel.edge_loop: [plain, plain, plain, tuned]
