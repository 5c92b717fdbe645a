synapsex_library(cpu FAST PUBLIC isa)
