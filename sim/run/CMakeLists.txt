find_package(yaml-cpp REQUIRED)
wsesim_room(run USES sim PRIVATE ${YAML_CPP_LIBRARIES})

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/machines/*.yaml)
wsesim_embed(wsesim_run embedded_presets ${presets})
