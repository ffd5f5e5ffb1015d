add_subdirectory(language)
add_subdirectory(schedule)
add_subdirectory(reference)
wsesim_room(stencil USES run host_link stencil_schedule stencil_reference)
