add_subdirectory(replays)
wsesim_room(validation USES replays run)

file(GLOB tables CONFIGURE_DEPENDS tables/*.csv)
wsesim_embed(wsesim_validation embedded_tables ${tables})
wsesim_embed(wsesim_validation embedded_record ${CMAKE_CURRENT_SOURCE_DIR}/recorded.csv)
