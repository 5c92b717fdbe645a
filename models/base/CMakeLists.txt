synapsex_library(base PUBLIC fmt::fmt)
