synapsex_library(regress PUBLIC engine)
