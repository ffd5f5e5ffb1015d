wsesim_room(fast USES sim PRIVATE OpenMP::OpenMP_CXX)
