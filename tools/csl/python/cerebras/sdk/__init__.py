"""What host scripts import. There is no `client`: scripts take its absence to mean the simulator."""
