if(WSESIM_HAS_SYSTEMC)
  wsesim_test(systemc wsesim_systemc wsesim_fast)
  # Threads that spin at a barrier take many times longer when other tests share their cores.
  set_tests_properties(systemc PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()
