add_subdirectory(workload)

wsesim_room(gpu USES gpu_workload run stencil_language)
