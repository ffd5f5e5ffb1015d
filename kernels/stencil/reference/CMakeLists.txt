wsesim_room(stencil_reference USES run stencil_language PRIVATE OpenMP::OpenMP_CXX)
