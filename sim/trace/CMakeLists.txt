synapsex_library(trace PUBLIC engine image)
