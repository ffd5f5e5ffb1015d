wsesim_room(core PUBLIC fmt::fmt)
