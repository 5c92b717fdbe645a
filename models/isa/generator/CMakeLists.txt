file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(generate_definitions ${sources})
target_link_libraries(generate_definitions PRIVATE isa)
target_compile_options(generate_definitions PRIVATE -O0)
set_target_properties(generate_definitions PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
synapsex_warnings(generate_definitions)

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/stamp
                   COMMAND generate_definitions ${generated}
                   COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
                   DEPENDS generate_definitions)
add_custom_target(definitions ALL DEPENDS ${generated}/stamp)

# The packages are committed so that rtl/ stands alone.
add_custom_target(update_packages COMMAND ${CMAKE_COMMAND} -E copy_directory ${generated}/pkg
                                          ${PROJECT_SOURCE_DIR}/rtl/pkg)
add_dependencies(update_packages definitions)
add_test(NAME committed_packages_are_current COMMAND diff -ru ${PROJECT_SOURCE_DIR}/rtl/pkg
                                                     ${generated}/pkg)
