# Many clusters lack SystemC. Without it this room holds only the message that says what to install.
option(WSESIM_SYSTEMC "Build the SystemC engine if SystemC is installed" ON)
find_path(SYSTEMC_INCLUDE_DIR systemc.h HINTS ENV SYSTEMC_HOME PATH_SUFFIXES include)
find_library(SYSTEMC_LIBRARY systemc HINTS ENV SYSTEMC_HOME PATH_SUFFIXES lib lib64 lib-linux64)
find_path(CEREAL_INCLUDE_DIR cereal/cereal.hpp)

wsesim_room(systemc USES sim)
if(WSESIM_SYSTEMC AND SYSTEMC_INCLUDE_DIR AND SYSTEMC_LIBRARY AND CEREAL_INCLUDE_DIR)
  set(WSESIM_HAS_SYSTEMC ON PARENT_SCOPE)
  target_include_directories(wsesim_systemc SYSTEM PRIVATE ${SYSTEMC_INCLUDE_DIR} ${CEREAL_INCLUDE_DIR})
  target_link_libraries(wsesim_systemc PRIVATE ${SYSTEMC_LIBRARY})
  # SystemC refuses to link unless this names the standard that it was built with.
  set(SYSTEMC_CPLUSPLUS 201703L CACHE STRING "The value of __cplusplus that SystemC was built with")
  target_compile_definitions(wsesim_systemc PRIVATE WSESIM_HAS_SYSTEMC SC_CPLUSPLUS=${SYSTEMC_CPLUSPLUS})
else()
  message(STATUS "Building without SystemC, or the cereal that it needs: run.engine: systemc will not be available")
  set_target_properties(wsesim_systemc PROPERTIES SOURCES engine.cpp)
endif()
