wsesim_room(graph USES formats run PRIVATE OpenMP::OpenMP_CXX)
