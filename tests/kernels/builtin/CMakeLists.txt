if(WSESIM_HAS_SYSTEMC)
  wsesim_test(agreement wsesim_builtin wsesim_fast wsesim_systemc)
endif()
