wsesim_test(stencil wsesim_stencil wsesim_fast)
