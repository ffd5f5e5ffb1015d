add_subdirectory(language)
add_subdirectory(schedule)
add_subdirectory(reference)
wsesim_room(stencil USES run stencil_schedule stencil_reference)
