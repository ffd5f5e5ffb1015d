wsesim_room(host_link USES run collectives)
