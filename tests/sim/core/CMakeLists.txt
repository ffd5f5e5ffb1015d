wsesim_test(core wsesim_core)
