wsesim_room(graph USES core PRIVATE OpenMP::OpenMP_CXX)
