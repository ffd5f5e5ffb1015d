wsesim_room(fabric USES core)
