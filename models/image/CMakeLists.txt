synapsex_library(image PUBLIC base)
