wsesim_room(stencil_schedule USES sim stencil_language)
