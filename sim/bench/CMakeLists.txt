synapsex_library(bench PUBLIC compile engine nn)
