wsesim_room(gnn USES run collectives graph placement formats PRIVATE OpenMP::OpenMP_CXX)
