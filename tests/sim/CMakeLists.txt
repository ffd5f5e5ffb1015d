wsesim_test(sim wsesim_fast wsesim_systemc)
