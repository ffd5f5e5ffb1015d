find_package(nlohmann_json REQUIRED)

wsesim_room(csl_runtime USES csl run host_link PRIVATE nlohmann_json::nlohmann_json)

get_filename_component(library ../library ABSOLUTE)
file(GLOB_RECURSE library_files CONFIGURE_DEPENDS ${library}/*.csl)
wsesim_embed(wsesim_csl_runtime embedded_csl_library BELOW ${library} ${library_files})

# By a relative path, so that an install can be moved.
file(RELATIVE_PATH installed_tools ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/wsesim/csl)
set_source_files_properties(toolkit.cpp PROPERTIES COMPILE_DEFINITIONS WSESIM_INSTALLED_TOOLS="${installed_tools}")
