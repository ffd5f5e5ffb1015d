find_package(nlohmann_json REQUIRED)
wsesim_room(sweep USES run PRIVATE OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json)
