synapsex_tests(install_tests)
add_dependencies(install_tests synapsex)
# An outside project must be linked as this one is, which matters under the sanitizers.
get_directory_property(link_options LINK_OPTIONS)
list(JOIN link_options " " link_options)
target_compile_definitions(install_tests PRIVATE SYNAPSEX_COMPILER="${CMAKE_CXX_COMPILER}"
                           "SYNAPSEX_LINK_OPTIONS=\"${link_options}\"")
