find_package(ZLIB REQUIRED)

synapsex_library(data PUBLIC base nn PRIVATE ZLIB::ZLIB Threads::Threads)
add_subdirectory(opencv)
add_dependencies(data synapsex_opencv)
target_compile_definitions(data PRIVATE SYNAPSEX_OPENCV_MODULE="$<TARGET_FILE:synapsex_opencv>")
