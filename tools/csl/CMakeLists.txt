# The tools lie beside the command in the build folder, and under share/ in an install. Neither is on PATH, so
# they never shadow the vendor's.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bin/* python/*.py)
foreach(file IN LISTS files)
  set(copy ${PROJECT_BINARY_DIR}/csl/${file})
  add_custom_command(OUTPUT ${copy} DEPENDS ${file} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${copy})
  list(APPEND copies ${copy})
endforeach()
add_custom_target(wsesim_csl_tools DEPENDS ${copies})

install(PROGRAMS bin/cslc bin/cs_python DESTINATION ${CMAKE_INSTALL_DATADIR}/wsesim/csl/bin)
install(DIRECTORY python DESTINATION ${CMAKE_INSTALL_DATADIR}/wsesim/csl FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
