synapsex_library(base PUBLIC fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
