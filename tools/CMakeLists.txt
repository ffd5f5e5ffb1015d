find_package(CLI11 REQUIRED)

add_subdirectory(sweep)
add_subdirectory(cli)
add_subdirectory(csl)

add_executable(wsesim main.cpp allocator.cpp)
add_executable(wsesim::wsesim ALIAS wsesim)
wsesim_compile_options(wsesim)
add_dependencies(wsesim wsesim_csl_tools)
target_link_libraries(wsesim PRIVATE wsesim_cli CLI11::CLI11)
# Plug-ins link nothing of wsesim, and call into the command. So it holds all of the rooms that they see.
set_target_properties(wsesim PROPERTIES ENABLE_EXPORTS ON)
get_target_property(exported_rooms wsesim_plugin WSESIM_VISIBLE_ROOMS)
foreach(room IN LISTS exported_rooms)
  target_sources(wsesim PRIVATE $<TARGET_OBJECTS:wsesim_${room}>)
endforeach()
# Optional. A run makes millions of small objects and touches them all over, so huge pages matter.
find_library(JEMALLOC_LIBRARY jemalloc)
if(JEMALLOC_LIBRARY AND NOT WSESIM_SANITIZE)
  target_link_libraries(wsesim PRIVATE ${JEMALLOC_LIBRARY})
endif()
# Parsing arguments takes no time, and optimising CLI11 takes a lot.
target_compile_options(wsesim PRIVATE -O0)
set_target_properties(wsesim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)

set(configuration_page ${CMAKE_COMMAND} -DWSESIM=$<TARGET_FILE:wsesim> -DPAGE=${PROJECT_SOURCE_DIR}/docs/configuration.md)
set(page_script ${PROJECT_SOURCE_DIR}/cmake/configuration_page.cmake)
if(is_top_level)
  add_custom_target(configuration_page COMMAND ${configuration_page} -DUPDATE=ON -P ${page_script} DEPENDS wsesim)
endif()
if(WSESIM_TESTS)
  add_test(NAME configuration_page_is_current COMMAND ${configuration_page} -P ${page_script})
endif()
