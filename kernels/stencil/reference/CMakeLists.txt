wsesim_room(stencil_reference USES stencil_language PRIVATE OpenMP::OpenMP_CXX)
