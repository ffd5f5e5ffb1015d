wsesim_test(gpu wsesim_gpu wsesim_fast)
