find_package(ZLIB REQUIRED)

synapsex_tests(evolution_tests data painting report ZLIB::ZLIB)
add_dependencies(evolution_tests synapsex)
target_compile_definitions(evolution_tests PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
