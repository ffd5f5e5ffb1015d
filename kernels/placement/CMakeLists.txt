wsesim_room(placement USES graph)
