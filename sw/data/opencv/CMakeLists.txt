# Debian ships OpenCV's CMake package only with all of OpenCV, which brings Qt 5.
find_path(OPENCV_INCLUDE_DIR opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(synapsex_opencv MODULE ${sources})
foreach(part core imgproc imgcodecs)
  find_library(OPENCV_${part}_LIBRARY opencv_${part} REQUIRED)
  target_link_libraries(synapsex_opencv PRIVATE ${OPENCV_${part}_LIBRARY})
endforeach()
target_include_directories(synapsex_opencv SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
target_include_directories(synapsex_opencv PRIVATE
                           $<TARGET_PROPERTY:data,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(synapsex_opencv PRIVATE $<$<CONFIG:Release>:-O1>)
synapsex_warnings(synapsex_opencv)
