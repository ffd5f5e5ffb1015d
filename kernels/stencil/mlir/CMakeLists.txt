wsesim_room(stencil_mlir USES stencil_language)
