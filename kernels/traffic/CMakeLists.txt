wsesim_room(traffic USES run collectives)
