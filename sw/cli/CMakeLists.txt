find_package(CLI11 REQUIRED)

# commands/NAME.cpp defines NAME_command(), which is all it takes to add a command.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
set(rows "")
foreach(file IN LISTS commands)
  cmake_path(GET file STEM name)
  string(APPEND rows "SYNAPSEX_COMMAND(${name}_command)\n")
endforeach()
file(CONFIGURE OUTPUT commands.inc CONTENT "${rows}")

synapsex_library(cli PUBLIC jobs PRIVATE service CLI11::CLI11)
target_sources(cli PRIVATE ${commands})
target_include_directories(cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(parser.cpp PROPERTIES
  COMPILE_DEFINITIONS SYNAPSEX_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)

add_executable(synapsex program/main.cpp)
target_link_libraries(synapsex PRIVATE cli)
synapsex_warnings(synapsex)

# The same program on other verilated models, for tools/coverage and tools/mutate.
foreach(variant coverage mutants)
  add_executable(synapsex-${variant} EXCLUDE_FROM_ALL program/main.cpp)
  target_link_libraries(synapsex-${variant} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${variant}_models> cli)
endforeach()
