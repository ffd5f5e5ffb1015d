wsesim_test(gnn wsesim_gnn wsesim_fast)
