find_package(yaml-cpp REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C CXX HL)
find_package(nlohmann_json REQUIRED)

# yaml-cpp's target got its namespace in version 0.8.
wsesim_room(run FOLDERS config output USES sim
            PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>
                    hdf5::hdf5_hl hdf5::hdf5_cpp hdf5::hdf5 nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
target_compile_definitions(wsesim_run PRIVATE WSESIM_VERSION="${PROJECT_VERSION}")

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/machines/*.yaml)
wsesim_embed(wsesim_run embedded_presets ${presets})
