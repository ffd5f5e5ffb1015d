wsesim_room(cli USES
  builtin
  fast
  gpu
  placement
  plugin
  run
  systemc
  sweep
  validation
  PRIVATE OpenMP::OpenMP_CXX
)
wsesim_embed(wsesim_cli embedded_example ${PROJECT_SOURCE_DIR}/configs/example.yaml)
