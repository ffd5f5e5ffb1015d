# What `cmake --install` and CPack deliver. The public headers are chosen in kernels/plugin/CMakeLists.txt.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wsesim)
set(version_file ${PROJECT_BINARY_DIR}/wsesim-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)

install(TARGETS wsesim wsesim_api EXPORT wsesim-targets)
install(EXPORT wsesim-targets NAMESPACE wsesim:: DESTINATION ${package_folder})
install(FILES cmake/wsesim-config.cmake cmake/add_plugin.cmake ${version_file} DESTINATION ${package_folder})
install(DIRECTORY configs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/wsesim PATTERN build EXCLUDE PATTERN *.h5 EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/wsesim)
install(FILES LICENSE README.md cmake/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/wsesim)

# A project that fetches wsesim makes its own packages.
if(NOT is_top_level)
  return()
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME wsesim-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "wsesim <maintainers@users.noreply.wsesim.example>")
set(CPACK_PACKAGE_DESCRIPTION
    "It follows every wavelet on a mesh like the Cerebras WSE, and verifies the result.\nKernels and placements can be added as plug-ins.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, libfmt-dev, make") # To build plug-ins.
include(CPack)
