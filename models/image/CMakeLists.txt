synapsex_library(image PUBLIC base isa)
