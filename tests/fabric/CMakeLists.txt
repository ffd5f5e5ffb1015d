wsesim_test(fabric wsesim_fabric)
