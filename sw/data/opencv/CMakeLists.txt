# Debian ships OpenCV's CMake package only with all of OpenCV, which brings Qt 5.
find_path(OPENCV_INCLUDE_DIR opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LCMS2 REQUIRED IMPORTED_TARGET lcms2)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
synapsex_module(synapsex_opencv ${sources} FOR data LOADED_BY drawing.cpp imaging.cpp
                LINK PkgConfig::LCMS2 ZLIB::ZLIB)
foreach(part core imgproc imgcodecs)
  find_library(OPENCV_${part}_LIBRARY opencv_${part} REQUIRED)
  target_link_libraries(synapsex_opencv PRIVATE ${OPENCV_${part}_LIBRARY})
endforeach()
target_include_directories(synapsex_opencv SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
