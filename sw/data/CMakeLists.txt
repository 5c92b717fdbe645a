find_package(ZLIB REQUIRED)

synapsex_library(data PUBLIC base nn PRIVATE ZLIB::ZLIB Threads::Threads)
add_subdirectory(opencv)
