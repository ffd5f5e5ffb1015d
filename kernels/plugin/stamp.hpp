// The text in a plug-in's file that says what it was built against. Plug-ins share C++ types with wsesim, so
// the two stamps must be equal.
#pragma once

#include <version>

// CMake defines it as the version of wsesim, and a hash of all the headers that a plug-in can include.
#ifndef WSESIM_INTERFACE
#error "Build a plug-in with CMake: find_package(wsesim), then wsesim_add_plugin(NAME SOURCE...)"
#endif

// These lay out std::string or std::vector in different ways.
#if defined(_LIBCPP_VERSION)
#define WSESIM_STANDARD_LIBRARY "libc++"
#elif defined(_GLIBCXX_DEBUG)
#define WSESIM_STANDARD_LIBRARY "libstdc++ in debug mode"
#elif _GLIBCXX_USE_CXX11_ABI
#define WSESIM_STANDARD_LIBRARY "libstdc++"
#else
#define WSESIM_STANDARD_LIBRARY "libstdc++ with its old ABI"
#endif

#define WSESIM_STAMP_PREFIX "@(#)wsesim plug-in for "
#define WSESIM_STAMP WSESIM_INTERFACE ", " WSESIM_STANDARD_LIBRARY
