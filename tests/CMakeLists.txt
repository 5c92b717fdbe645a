find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

add_subdirectory(support)
foreach(layer models sim sw)
  synapsex_add_folders(${CMAKE_CURRENT_SOURCE_DIR}/${layer})
endforeach()
add_subdirectory(fuzz)
