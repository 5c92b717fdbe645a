add_executable(tuning_benchmark EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(tuning_benchmark PRIVATE search data)
target_compile_options(tuning_benchmark PRIVATE -O0)
synapsex_warnings(tuning_benchmark)
