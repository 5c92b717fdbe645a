synapsex_tests(stored_tests compile report)
add_dependencies(stored_tests synapsex)
