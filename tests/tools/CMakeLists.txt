# The command, the manual, the installed package and the Python package are tested as users meet them, from Python.
find_program(WSESIM_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(suite cli csl docs package python released)
  add_test(NAME tools_${suite}
           COMMAND ${WSESIM_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
  set_tests_properties(tools_${suite} PROPERTIES ENVIRONMENT
                       "WSESIM=$<TARGET_FILE:wsesim>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/python")
endforeach()
# Its plug-ins are built with the same tools as wsesim.
set_property(TEST tools_package APPEND PROPERTY ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
