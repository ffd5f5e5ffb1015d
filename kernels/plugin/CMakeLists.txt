wsesim_room(plugin USES run collectives host_link placement PRIVATE ${CMAKE_DL_LIBS})

# The headers of the rooms above are the public ones. The version number stays the same between releases, so it
# is their fingerprint that tells whether a plug-in fits.
wsesim_visible_folders(plugin folders)
set(hashes "")
foreach(folder IN LISTS folders)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.hpp)
  install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wsesim/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  foreach(header IN LISTS headers)
    file(SHA256 ${header} hash)
    string(APPEND hashes ${hash})
  endforeach()
endforeach()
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
