set(passes syntax comptime comptime/builtins ir link vm)
wsesim_room(csl FOLDERS ${passes} USES sim)

# A pass's files include the same large headers, so each pass is compiled as one unit.
set_target_properties(wsesim_csl PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(pass IN LISTS passes)
  file(GLOB files ${pass}/*.cpp)
  string(MAKE_C_IDENTIFIER ${pass} group)
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${group})
endforeach()
