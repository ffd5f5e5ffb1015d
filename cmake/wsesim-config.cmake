# find_package(wsesim) gives wsesim_add_plugin(), the command as wsesim::wsesim, and its headers as wsesim::api.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
include(${CMAKE_CURRENT_LIST_DIR}/wsesim-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/add_plugin.cmake)
