wsesim_room(pe USES fabric)
set_source_files_properties(arithmetic.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
