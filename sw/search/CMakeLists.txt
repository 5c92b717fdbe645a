synapsex_library(search PUBLIC base nn tlm_host)
add_subdirectory(benchmark)
