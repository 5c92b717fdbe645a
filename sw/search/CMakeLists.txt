synapsex_library(search PUBLIC base nn tlm_host workers)
add_subdirectory(benchmark)
