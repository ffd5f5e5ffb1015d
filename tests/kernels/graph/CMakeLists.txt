find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)
wsesim_test(graph wsesim_graph OpenMP::OpenMP_CXX ZLIB::ZLIB LibArchive::LibArchive)
