wsesim_test(sweep wsesim_sweep wsesim_fast)
