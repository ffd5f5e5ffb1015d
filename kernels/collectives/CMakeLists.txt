wsesim_room(collectives USES sim)
