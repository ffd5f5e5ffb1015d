wsesim_room(sim USES pe)
