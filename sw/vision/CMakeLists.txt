synapsex_library(vision FAST PUBLIC base data nn)
