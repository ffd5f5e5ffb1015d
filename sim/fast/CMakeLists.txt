wsesim_room(fast FOLDERS planes routers datapaths threads USES sim PRIVATE OpenMP::OpenMP_CXX)
