wsesim_test(run wsesim_run wsesim_fast wsesim_host_link)
