wsesim_room(gpu_workload USES graph)
