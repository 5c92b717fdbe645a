synapsex_library(debugger PUBLIC engine PRIVATE Threads::Threads)
