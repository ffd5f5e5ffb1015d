cmake_minimum_required(VERSION 3.20)
project(wsesim VERSION 0.1.0 DESCRIPTION "A cycle-level simulator of a wafer-scale processor" LANGUAGES C CXX)

if(PROJECT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(WSESIM_TESTS "Build the tests (needs doctest)" OFF)
option(WSESIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(GNUInstallDirs)
include(cmake/rooms.cmake)
if(WSESIM_TESTS)
  enable_testing()
endif()

find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_subdirectory(sim/core)
add_subdirectory(fabric)
add_subdirectory(pe)
add_subdirectory(sim)
add_subdirectory(kernels/graph)
add_subdirectory(kernels/placement)

if(WSESIM_TESTS)
  add_subdirectory(tests)
endif()
