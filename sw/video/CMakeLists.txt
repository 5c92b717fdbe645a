synapsex_library(video PUBLIC base data)

option(SYNAPSEX_VIDEO "Build video reading and writing, if FFmpeg's libraries are installed" ON)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFMPEG QUIET IMPORTED_TARGET libavcodec libavformat libavutil libswscale)
if(SYNAPSEX_VIDEO AND FFMPEG_FOUND)
  add_subdirectory(ffmpeg)
  add_dependencies(video synapsex_video)
  set_source_files_properties(video.cpp PROPERTIES COMPILE_DEFINITIONS
                              SYNAPSEX_VIDEO_MODULE="$<TARGET_FILE:synapsex_video>")
else()
  message(STATUS "Building without video")
endif()

find_package(Qt6 QUIET COMPONENTS Gui)
if(TARGET synapsex_video AND Qt6_FOUND)
  add_subdirectory(qt)
  add_dependencies(video synapsex_window)
  set_source_files_properties(window.cpp PROPERTIES COMPILE_DEFINITIONS
                              SYNAPSEX_WINDOW_MODULE="$<TARGET_FILE:synapsex_window>")
endif()
