# Reads the named hardware configurations into SYNAPSEX_CONFIGURATIONS and, for each,
# <name>_ARRAY_SIZE, <name>_BUS_BYTES and <name>_SCRATCHPAD_BYTES.
set(table ${PROJECT_SOURCE_DIR}/models/isa/configurations.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} lines REGEX "^[ \t]*[^# \t]")
foreach(line IN LISTS lines)
  set(gap "[ \t]+")
  if(NOT line MATCHES
     "^[ \t]*([a-z0-9_]+)${gap}(8|16|32)${gap}(64|128|256)${gap}(128|256|512|1024|2048|4096)[ \t]*$")
    message(FATAL_ERROR "${table}: '${line}' must be a name, an array size (8, 16 or 32), a bus "
                        "width (64, 128 or 256) and a scratchpad size (a power of two, 128 to 4096)")
  endif()
  list(APPEND SYNAPSEX_CONFIGURATIONS ${CMAKE_MATCH_1})
  set(${CMAKE_MATCH_1}_ARRAY_SIZE ${CMAKE_MATCH_2})
  math(EXPR ${CMAKE_MATCH_1}_BUS_BYTES "${CMAKE_MATCH_3} / 8")
  math(EXPR ${CMAKE_MATCH_1}_SCRATCHPAD_BYTES "${CMAKE_MATCH_4} * 1024")
endforeach()
