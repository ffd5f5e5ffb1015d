wsesim_room(graph USES formats PRIVATE OpenMP::OpenMP_CXX)
