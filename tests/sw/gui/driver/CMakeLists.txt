synapsex_library(gui_driver PUBLIC test_support gui PRIVATE Qt6::Test)
target_compile_options(gui_driver PRIVATE -O0)
