# wsesim_add_plugin(NAME SOURCE...) builds NAME.so, which a config names under `plugins`.
function(wsesim_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE wsesim::api)
  # Hidden symbols keep its classes apart from those of the same name in wsesim or another plug-in.
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
  # Tasks run inside the simulation loop, so they are optimised unless a build type says otherwise.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O2>)
endfunction()
