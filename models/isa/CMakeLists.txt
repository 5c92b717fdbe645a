synapsex_library(isa FAST PUBLIC base)

set(rows "")
foreach(name IN LISTS SYNAPSEX_CONFIGURATIONS)
  string(APPEND rows "{\"${name}\", ${${name}_ARRAY_SIZE}, ${${name}_BUS_BYTES}, "
                     "${${name}_SCRATCHPAD_BYTES}},\n")
endforeach()
file(CONFIGURE OUTPUT configurations.inc CONTENT "${rows}")
target_include_directories(isa PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(generator)
