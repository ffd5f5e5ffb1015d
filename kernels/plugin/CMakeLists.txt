wsesim_room(plugin USES run collectives host_link placement PRIVATE ${CMAKE_DL_LIBS})

# The public headers are these, and those that they include. The version number stays the same between releases,
# so it is their fingerprint that tells whether a plug-in fits.
set(pending kernels/plugin/plugin.hpp kernels/host_link/host_link.hpp sim/core/text.hpp)
set(public "")
set(hashes "")
while(pending)
  list(POP_FRONT pending header)
  if(header IN_LIST public)
    continue()
  endif()
  list(APPEND public ${header})
  set(file ${PROJECT_SOURCE_DIR}/${header})
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wsesim/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
  file(STRINGS ${file} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
  list(APPEND pending ${includes})
endwhile()
string(SHA256 fingerprint ${hashes})
string(SUBSTRING ${fingerprint} 0 12 fingerprint)
set(interface "WSESIM_INTERFACE=\"version ${PROJECT_VERSION}, headers ${fingerprint}\"")
target_compile_definitions(wsesim_plugin PRIVATE ${interface})

# What a plug-in compiles against. It links no code of ours: the command that loads it has all of that.
add_library(wsesim_api INTERFACE)
add_library(wsesim::api ALIAS wsesim_api)
set_target_properties(wsesim_api PROPERTIES EXPORT_NAME api)
target_include_directories(wsesim_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/wsesim>)
target_compile_features(wsesim_api INTERFACE cxx_std_20)
target_compile_definitions(wsesim_api INTERFACE ${interface} FMT_DEPRECATED_HEAVY_CORE) # As in sim/core.
target_compile_options(wsesim_api INTERFACE -ffp-contract=off)
target_link_libraries(wsesim_api INTERFACE fmt::fmt)
