wsesim_test(pe wsesim_pe)
