add_library(synapsex_video MODULE reader.cpp writer.cpp)
target_link_libraries(synapsex_video PRIVATE PkgConfig::FFMPEG fmt::fmt)
target_include_directories(synapsex_video PRIVATE
                           $<TARGET_PROPERTY:video,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(synapsex_video PRIVATE $<$<CONFIG:Release>:-O1>)
synapsex_warnings(synapsex_video)
