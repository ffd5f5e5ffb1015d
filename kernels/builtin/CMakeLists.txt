wsesim_room(builtin USES
  run
  traffic
  gnn
)
