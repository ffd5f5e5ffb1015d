wsesim_room(replays USES collectives fast formats gnn)
