synapsex_tests(workers_tests workers)

add_executable(ranks_probe probe/main.cpp)
target_link_libraries(ranks_probe PRIVATE workers)
target_compile_options(ranks_probe PRIVATE -O0)
set_target_properties(ranks_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
synapsex_warnings(ranks_probe)
add_dependencies(workers_tests ranks_probe)
