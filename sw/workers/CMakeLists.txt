synapsex_library(workers PUBLIC base)
