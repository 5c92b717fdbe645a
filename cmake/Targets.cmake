# How a folder becomes a target.

function(synapsex_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

function(synapsex_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${SYNAPSEX_WERROR}>:-Werror>)
endfunction()

# Lets the users of `target` include this folder's headers by their path from the root. Only a link
# to this folder is on the include path, so including a folder that is not linked fails to compile.
function(synapsex_expose_headers target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH layer)
  file(MAKE_DIRECTORY ${root}/${layer})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# synapsex_library(<name> [FAST] [PUBLIC <libraries>] [PRIVATE <libraries>])
# Every .cpp file of this folder. FAST marks a folder whose loops decide the product's speed; the
# others are built with -O1, which halves their build time.
function(synapsex_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg FAST "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(NOT arg_FAST)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  synapsex_expose_headers(${name})
  synapsex_warnings(${name})
endfunction()

# synapsex_module(<name> <sources> FOR <library> LOADED_BY <files> LINK <libraries>)
# A module that <library> loads on first use. It sees the library's headers, and <files>, which are
# in the library's folder, get its file's name as the macro <NAME>_MODULE.
function(synapsex_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FOR "LOADED_BY;LINK")
  add_library(${name} MODULE ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  target_include_directories(${name} PRIVATE
                             $<TARGET_PROPERTY:${arg_FOR},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  synapsex_warnings(${name})

  add_dependencies(${arg_FOR} ${name})
  get_target_property(folder ${arg_FOR} SOURCE_DIR)
  list(TRANSFORM arg_LOADED_BY PREPEND ${folder}/)
  string(TOUPPER ${name}_MODULE macro)
  set_property(SOURCE ${arg_LOADED_BY} TARGET_DIRECTORY ${arg_FOR} APPEND
               PROPERTY COMPILE_DEFINITIONS ${macro}="$<TARGET_FILE_NAME:${name}>")
endfunction()

# synapsex_tests(<name> <libraries>): every .cpp file of this folder, as one doctest program.
function(synapsex_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  synapsex_warnings(${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
