wsesim_room(sampling USES graph)
