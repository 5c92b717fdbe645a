synapsex_library(service PUBLIC jobs)
