find_package(doctest REQUIRED)

add_library(wsesim_test_main STATIC main.cpp)
target_link_libraries(wsesim_test_main PUBLIC doctest::doctest)
target_compile_definitions(wsesim_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                                                   WSESIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# wsesim_test(NAME library...) makes test_NAME from the sources directly in the current folder.
function(wsesim_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  wsesim_compile_options(test_${name})
  target_compile_options(test_${name} PRIVATE -O0)  # The time goes into compiling tests, not running them.
  target_link_libraries(test_${name} PRIVATE wsesim_test_main ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM suites ${CMAKE_CURRENT_LIST_FILE})
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
