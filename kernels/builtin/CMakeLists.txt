wsesim_room(builtin USES
  run
  stencil
  traffic
  gnn
  csl_runtime
)
