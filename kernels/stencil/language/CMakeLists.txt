wsesim_room(stencil_language USES core formats)
