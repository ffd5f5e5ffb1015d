# wsesim_embed(TARGET FUNCTION [BELOW folder] file...) builds text files into a target. It defines
#   std::vector<wsesim::EmbeddedFile> wsesim::FUNCTION();
# which the code that uses it declares (sim/core/embedded_file.hpp). With BELOW, names keep their sub-folders.
function(wsesim_embed target function)
  set(entries "")
  cmake_parse_arguments(EMBED "" "BELOW" "" ${ARGN})
  foreach(file IN LISTS EMBED_UNPARSED_ARGUMENTS)
    file(READ ${file} text)
    get_filename_component(name ${file} NAME_WLE)
    if(EMBED_BELOW)
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${EMBED_BELOW} OUTPUT_VARIABLE name)
      cmake_path(REMOVE_EXTENSION name LAST_ONLY)
    endif()
    string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "sim/core/embedded_file.hpp"
namespace wsesim {
std::vector<EmbeddedFile> @function@() {
  return {
@entries@  };
}
}  // namespace wsesim
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
