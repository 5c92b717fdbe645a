find_package(ZLIB REQUIRED)

synapsex_library(painting FAST PUBLIC evolution PRIVATE ZLIB::ZLIB)
synapsex_vector_loops(colour.cpp)
