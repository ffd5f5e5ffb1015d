find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)
wsesim_room(formats USES core PRIVATE ZLIB::ZLIB LibArchive::LibArchive)
