wsesim_test(run wsesim_run wsesim_fast)
