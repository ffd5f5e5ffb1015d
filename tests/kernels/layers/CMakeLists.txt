wsesim_test(layers wsesim_layers wsesim_fast)
