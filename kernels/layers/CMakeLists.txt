wsesim_room(layers USES gnn sampling host_link PRIVATE OpenMP::OpenMP_CXX)
