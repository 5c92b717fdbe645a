add_library(synapsex_window MODULE window.cpp)
target_link_libraries(synapsex_window PRIVATE Qt6::Gui)
target_include_directories(synapsex_window PRIVATE
                           $<TARGET_PROPERTY:video,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(synapsex_window PRIVATE $<$<CONFIG:Release>:-O1>)
synapsex_warnings(synapsex_window)
