wsesim_test(csl wsesim_csl wsesim_fast wsesim_systemc wsesim_run)
